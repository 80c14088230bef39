"""A faster matrix product for the few rows that one step of writing replies has, on x86 CPUs."""

from functools import partial
from typing import Any

import torch

# With more rows than this, torch's usual kernel is the faster one.
_FEW_ROWS = 128


def use_narrow_products(network: Any) -> None:
    """Send a float32 network's linear layers through oneDNN whenever they get few rows."""
    on_x86 = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
    if not (on_x86 and hasattr(torch.ops.mkldnn, "_linear_pointwise")):
        return
    for layer in network.modules():
        # A subclass, or a layer that offloading has hooked, does more than multiply.
        ordinary = type(layer) is torch.nn.Linear and "forward" not in vars(layer)
        if ordinary and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            layer.forward = partial(_linear, layer.weight, layer.bias)


def _linear(weight: torch.Tensor, bias: torch.Tensor | None, rows: torch.Tensor) -> torch.Tensor:
    if 1 < rows.numel() // weight.shape[1] <= _FEW_ROWS:
        return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
    return torch.nn.functional.linear(rows, weight, bias)
