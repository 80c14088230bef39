"""Replies that two real models gave in the lessons, and what the judges' models made of them."""
