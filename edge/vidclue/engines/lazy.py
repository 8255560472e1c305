"""Loading something costly once, on first use, from any thread."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Lazy(Generic[T]):
    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._value: T | None = None

    def __call__(self) -> T:
        with self._lock:
            if self._value is None:
                self._value = self._load()
            return self._value

    def release(self) -> T | None:
        """Forget the value, and return it if it was loaded."""
        with self._lock:
            value, self._value = self._value, None
            return value
