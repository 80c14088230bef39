"""A small widget for each dimension, which changes one thing and shows what follows."""
