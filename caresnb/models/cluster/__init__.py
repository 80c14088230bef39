"""A local model whose weights run on Dask workers. `distributed` is imported on first use."""

from caresnb.models.cluster.model import ClusterModel

__all__ = ["ClusterModel"]
