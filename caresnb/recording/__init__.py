"""Make the recordings that `demo` plays back: `python -m caresnb.recording`. For maintainers."""
