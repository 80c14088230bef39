"""Plumbing that knows nothing of medicine or of models."""
