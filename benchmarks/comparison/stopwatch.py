"""The time that vidclue spends inside onnxruntime, OpenVINO and llama.cpp, loading aside."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace

from vidclue.engines.session import Session, Sessions


class Stopwatch:
    def __init__(self) -> None:
        self._calls: list[float] = []

    def watch_sessions(self) -> None:
        untimed = Sessions.open

        def timed(sessions: Sessions, *arguments: object, **options: object) -> SimpleNamespace:
            return self._session(untimed(sessions, *arguments, **options), sessions.workers)

        Sessions.open = timed

    def watch_llama(self) -> None:
        from vidclue.engines.llama.decoder import llama_cpp

        llama_cpp.llama_decode = self._timed(llama_cpp.llama_decode, workers=1)

    def take_seconds(self) -> float:
        """Since it was last taken. A call counts for its worker's share of the cores."""
        calls, self._calls = self._calls, []
        return sum(calls)

    def _session(self, session: Session, workers: int) -> SimpleNamespace:
        @contextmanager
        def request() -> Iterator[SimpleNamespace]:
            with session.request() as held:
                yield SimpleNamespace(run=self._timed(held.run, workers))

        return SimpleNamespace(run=self._timed(session.run, workers), request=request)

    def _timed(self, call: Callable[..., object], workers: int) -> Callable[..., object]:
        def timed(*arguments: object) -> object:
            began = time.perf_counter()
            result = call(*arguments)
            self._calls.append((time.perf_counter() - began) / workers)
            return result

        return timed
