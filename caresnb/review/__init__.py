"""Ratings by people, and what they say of the judge."""
