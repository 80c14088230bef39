"""Intervals and paired tests, written once for every metric."""
