"""The Jupyter kernel in which `caresnb audit` runs a notebook."""

from contextlib import suppress
from typing import Any

from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from traitlets import TraitError

from caresnb._support.children import environment


class OwnKernel(AsyncKernelManager):
    """This process's Python, wherever the user's kernelspecs or the notebook's metadata point."""

    def __init__(self, **options: Any) -> None:
        # With no folder to search, Jupyter falls back on the ipykernel that it can import.
        options["kernel_spec_manager"] = KernelSpecManager(kernel_dirs=[])
        super().__init__(**options | {"kernel_name": NATIVE_KERNEL_NAME})
        # ipykernel warns of plain TCP. An older Jupyter cannot encrypt, nor every build of ZeroMQ.
        with suppress(TraitError):
            self.set_trait("transport_encryption", "auto")
        self._environment = environment()

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        """Start it with the paths that were being passed on when this was made."""
        await super().start_kernel(**options | {"env": self._environment})
