"""Waiting for an `async` model. All calls share one event loop, so they can share a client."""

import asyncio
import os
import threading
from collections.abc import Awaitable
from concurrent.futures import wait
from contextlib import suppress
from functools import cache
from typing import Any

_THREAD = "caresnb-async"


def wait_for(awaitable: Awaitable[Any]) -> Any:
    """Its result, or whatever it raised. An interrupt cancels it."""
    # A model that asks another must not wait for the loop that it is itself holding up.
    here = threading.current_thread().name
    loop = _loop(os.getpid(), f"{here}+" if here.startswith(_THREAD) else _THREAD)
    future = asyncio.run_coroutine_threadsafe(_outcome(awaitable), loop)
    try:
        # In short spells, because an endless wait cannot be interrupted on every platform.
        while not future.done():
            wait([future], timeout=0.1)
    finally:
        future.cancel()
    result, error = future.result()
    if error is not None:
        raise error
    return result


async def _outcome(awaitable: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    try:
        return await awaitable, None
    except BaseException as error:
        return None, error


@cache
def _loop(process: int, name: str) -> asyncio.AbstractEventLoop:
    """On a thread of its own, since Jupyter's already runs a loop and can have no other."""
    loop = asyncio.new_event_loop()

    def serve() -> None:
        asyncio.set_event_loop(loop)
        while True:
            # A task that exits stops the loop, though whoever awaits it gets the exception too.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=serve, name=name, daemon=True).start()
    return loop
