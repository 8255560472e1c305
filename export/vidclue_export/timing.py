"""Timing a model's work."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T], count: int = 1) -> tuple[T, float]:
    """The result of `work`, and the milliseconds that each of its `count` items took. Warm the engine up first."""
    started = time.perf_counter()
    result = work()
    return result, 1000 * (time.perf_counter() - started) / count
