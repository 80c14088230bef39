"""Models whose transformers weights run in this process. torch is imported on first use."""
