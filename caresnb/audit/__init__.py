"""The bookkeeping of the six lessons and of improve.ipynb."""
