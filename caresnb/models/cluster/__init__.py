"""A local model whose weights run on Dask workers. `distributed` is imported on first use."""
