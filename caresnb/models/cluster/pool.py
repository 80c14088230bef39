"""A connection to Dask workers, on which no wait is endless and every failure is explained."""

import asyncio
import atexit
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import distributed

from caresnb.errors import CaresnbError, warn
from caresnb.models.cluster.workers import LocalWorkers
from caresnb.models.local.weights import first_line

_CONNECT_SECONDS = 10
# How long a scheduler may take over a simple question before it counts as lost.
_REPLY_SECONDS = 60
# How long to go on with no worker at all, as while a batch queue finds a node.
_NO_WORKER_SECONDS = 300
_POLL_SECONDS = 1


class Pool:
    """A client, with the local workers that were started for it, if there are any."""

    def __init__(self, address: str, cleanup: ExitStack, local: LocalWorkers | None) -> None:
        security = local.security if local else distributed.Security()
        try:
            _greet(address, security)
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False, security=security
            )
        except Exception as error:
            # Another kind of server on that port can make the handshake fail in any way.
            raise CaresnbError(
                f"No Dask scheduler answers at {address}: start one there, or check the address."
            ) from error
        cleanup.callback(_disconnect, self._client)
        self._address, self._local = address, local
        self._lost, self._is_waiting = 0, False
        self.close = weakref.finalize(self, cleanup.pop_all().close)
        # Ahead of Dask's own exit handlers, which would take the scheduler from under the client.
        atexit.register(self.close)

    @classmethod
    def start(cls, count: int, device: str) -> "Pool":
        """A pool of new workers on this machine."""
        with ExitStack() as cleanup:
            local = LocalWorkers(count, device, cleanup)
            return cls(local.address, cleanup, local)

    @classmethod
    def join(cls, address: str) -> "Pool":
        """The workers of a scheduler that is running already, and is left running."""
        return cls(address, ExitStack(), None)

    def is_whole(self) -> bool:
        """Whether the connection and all local workers are still there."""
        complete = not self._local or self._local.living() == len(self._local.processes)
        return complete and self._client.status == "running"

    def worker_count(self) -> int:
        """How many workers there are, or are about to be."""
        return self._local.living() if self._local else len(self._workers())

    def on_each_worker(self, function: Callable[..., Any], *arguments: object) -> list[Any]:
        """The function's result on every worker or, with none yet, on the first to come."""
        places = [{"workers": [name], "allow_other_workers": True} for name in self._workers()]
        with self._explained():
            submit = self._client.submit
            futures = [submit(function, *arguments, pure=False, **at) for at in places or [{}]]
        return list(self._results(futures))

    def run(self, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        """The result of each call as it ends. Dask gives a lost worker's calls to the others."""
        with self._explained():
            # Wrapped, or Dask would search every token of the arguments for futures.
            futures = [self._client.submit(partial(function, *call), pure=False) for call in calls]
        return self._results(futures)

    def _results(self, futures: list[Any]) -> Iterator[Any]:
        waiting, last_seen = set(futures), time.monotonic()
        try:
            while waiting:
                with self._explained(), self._client.as_current(), suppress(TimeoutError):
                    distributed.wait(waiting, _POLL_SECONDS, return_when="FIRST_COMPLETED")
                # Results first, so that they are saved before a failure is raised.
                done = sorted(
                    (f for f in waiting if f.done()), key=lambda f: f.status != "finished"
                )
                for future in done:
                    for result in self._fetch(future):
                        waiting.remove(future)
                        future.release()
                        yield result
                last_seen = self._check_workers(last_seen, needed=bool(waiting))
        finally:
            # The scheduler drops the work that no one holds a future for.
            for future in waiting:
                future.release()

    def _fetch(self, future: Any) -> list[Any]:
        """A finished future's result, or nothing if it was lost with its worker just now."""

        async def result() -> list[Any]:
            return [await future]

        with self._explained(), suppress(TimeoutError):
            return self._client.sync(result, callback_timeout=_REPLY_SECONDS)
        return []

    def _check_workers(self, last_seen: float, *, needed: bool) -> float:
        """When a worker was last there. Raise if none is left and none can be expected."""
        if local := self._local:
            if needed and not local.living():
                raise CaresnbError(
                    f"Every local worker has stopped ({local.last_words()}): run again with fewer "
                    "workers or a smaller batch_tokens; replies already saved are kept."
                )
            if (lost := len(local.processes) - local.living()) > self._lost:
                self._lost = lost
                warn(f"A worker stopped ({local.last_words()}), and the others took its work.")
        if not needed or self._workers():
            self._is_waiting = False
            return time.monotonic()
        if not (self._local or self._is_waiting):
            print(f"Waiting for a worker to join {self._address}.", flush=True)
            self._is_waiting = True
        if time.monotonic() - last_seen > _NO_WORKER_SECONDS:
            raise CaresnbError(
                f"The scheduler at {self._address} has had no worker for {_NO_WORKER_SECONDS} "
                "seconds: start some, and run again once they have joined."
            )
        return last_seen

    def _workers(self) -> list[str]:
        async def names() -> list[str]:
            return list(await self._client.nthreads())

        with self._explained():
            return self._client.sync(names, callback_timeout=_REPLY_SECONDS)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except CaresnbError:
            raise
        except distributed.KilledWorker as error:
            raise CaresnbError(
                "Several workers died on the same questions, most likely for want of memory: give "
                "them more or lower batch_tokens; replies already saved are kept."
            ) from error
        except Exception as error:
            if self._client.status != "running" or isinstance(error, OSError | CancelledError):
                raise CaresnbError(
                    f"Lost the scheduler at {self._address}: start it and run again; replies "
                    "already saved are kept."
                ) from error
            raise CaresnbError(
                f"The cluster could not run caresnb ({first_line(error)}): install the same "
                "packages on the scheduler and workers as here."
            ) from error


def _greet(address: str, security: distributed.Security) -> None:
    """Raise unless a scheduler answers in time. A client would wait forever on a silent port."""

    async def greet() -> None:
        arguments = security.get_connection_args("client")
        async with distributed.rpc(address, connection_args=arguments) as server:
            if (await server.identity())["type"] != "Scheduler":
                raise ConnectionError(f"{address} is a worker")

    # Jupyter's thread already runs an event loop, and a thread can have only one.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, asyncio.wait_for(greet(), _CONNECT_SECONDS)).result()


def _disconnect(client: Any) -> None:
    # A scheduler that is gone cannot be said goodbye to.
    with suppress(OSError):
        client.close(timeout=_CONNECT_SECONDS)
