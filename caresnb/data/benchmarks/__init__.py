"""A reader for each public benchmark: from its files' paths to records for `make_items`."""
