"""Make the recordings that `demo` plays back: `python -m tools.recording`. For maintainers."""
