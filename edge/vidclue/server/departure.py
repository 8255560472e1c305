"""Stopping slow work whose client has gone, so that it does not hold up those who wait."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from threading import Event

from starlette.requests import Request

from vidclue.errors import CancelledError


@asynccontextmanager
async def while_connected(request: Request) -> AsyncIterator[Callable[[], None]]:
    """Gives a check for the working thread to call. It raises once the client has gone or the block has ended."""
    gone = Event()

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        gone.set()

    def check() -> None:
        if gone.is_set():
            raise CancelledError("The client has gone.")

    watching = asyncio.create_task(watch())
    try:
        yield check
    finally:
        watching.cancel()
        gone.set()
