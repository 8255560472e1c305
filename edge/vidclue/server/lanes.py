"""Bounded queues for the work that requests wait on."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from vidclue.errors import VidclueError

Result = TypeVar("Result")


class BusyError(VidclueError):
    """A queue that is full. The same request may succeed later."""

    def __init__(self, work: str) -> None:
        super().__init__(f"Too many {work} are waiting. Try again in a moment.")


class Places:
    """Room for so many pieces of work at once. It is used on the event loop only, so it needs no lock."""

    def __init__(self, work: str, count: int) -> None:
        self._work = work
        self._free = count

    @contextmanager
    def take(self) -> Iterator[None]:
        if not self._free:
            raise BusyError(self._work)
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1


class Lane:
    """Threads for one kind of work, and the queue before them. A slow kind never holds up a quick one."""

    def __init__(self, work: str, *, threads: int, waiting: int) -> None:
        self._places = Places(work, threads + waiting)
        self._threads = ThreadPoolExecutor(threads, work)

    async def run(self, work: Callable[[], Result]) -> Result:
        with self._places.take():
            return await asyncio.wrap_future(self._threads.submit(work))

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
