"""The judges: rules and small pretrained models that are built in, or any model."""
