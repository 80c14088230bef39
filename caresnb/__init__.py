"""Measure how far a medical question-answering model can be trusted."""
