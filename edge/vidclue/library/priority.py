"""Questions go ahead of indexing."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition

LONGEST_PAUSE = 15.0
"""Seconds. Indexing takes one step after this long, so that a steady stream of questions cannot stop it for good."""


class Priority:
    def __init__(self) -> None:
        self._questions = 0
        self._changed = Condition()

    @contextmanager
    def question(self) -> Iterator[None]:
        with self._changed:
            self._questions += 1
        try:
            yield
        finally:
            with self._changed:
                self._questions -= 1
                self._changed.notify_all()

    def give_way(self) -> None:
        """Wait while a question is being answered."""
        with self._changed:
            self._changed.wait_for(lambda: not self._questions, LONGEST_PAUSE)
