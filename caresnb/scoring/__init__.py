"""Verdicts on replies."""
