"""Handing work to workers that have no job, as happens towards the end of a run."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class Crew:
    """Counts the busy ones among `size` workers, so that work is handed over only when a core is free for it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._jobs = self._errands = 0
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="errand")

    @contextmanager
    def job(self) -> Iterator[None]:
        with self._lock:
            self._jobs += 1
        try:
            yield
        finally:
            with self._lock:
                self._jobs -= 1

    def hand_over(self, work: Callable[[], T]) -> Callable[[], T]:
        """Start the work on an idle worker, or else do it now. Returns a call that waits for its result."""
        with self._lock:
            if 0 < self._jobs < self._size - self._errands:
                self._errands += 1
                return self._threads.submit(self._run, work).result
        result = work()
        return lambda: result

    def _run(self, work: Callable[[], T]) -> T:
        try:
            return work()
        finally:
            with self._lock:
                self._errands -= 1
