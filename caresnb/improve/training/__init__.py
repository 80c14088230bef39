"""LoRA training: the examples that each remedy learns from, and the trainers."""
