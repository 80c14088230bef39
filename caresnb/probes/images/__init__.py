"""Probes for questions about images."""
