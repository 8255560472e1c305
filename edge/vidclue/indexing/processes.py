"""Running jobs in several processes on this machine, for when one interpreter cannot keep all its cores busy."""

import multiprocessing
import os
import signal
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from ctypes import c_bool
from threading import Thread

from vidclue.engines import Engines
from vidclue.engines.hardware import usable_cores
from vidclue.errors import CancelledError
from vidclue.indexing.jobs import Advance, Job, Result
from vidclue.indexing.workers import with_threads
from vidclue.profile import Profile

START_METHOD = "spawn"


class ProcessWorkers:
    """They talk over pipes, so no port is opened. Each has its own copy of the models, and its share of the cores."""

    def __init__(self, profile: Profile, size: int) -> None:
        self.size = size
        threads = max(1, (profile.runtime.threads or usable_cores()) // size)
        self._profile = with_threads(profile, threads)
        self._context = multiprocessing.get_context(START_METHOD)
        # Not an Event, whose lock a killed worker could take with it.
        self._stopped = self._context.RawValue(c_bool)
        self._pool = self._new_pool()

    def submit(self, job: Job[Result], advance: Advance) -> Future[Result]:
        try:
            return self._pool.submit(_run, job)
        except BrokenExecutor:
            self._pool = self._new_pool()
            return self._pool.submit(_run, job)

    def no_more_parts(self) -> None:
        """Each process keeps its models to the end."""

    def close(self) -> None:
        self._stopped.value = True
        self._pool.shutdown(cancel_futures=True)

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self.size, self._context, _start, (self._profile, self._stopped))


# What follows runs in the workers.

_engines: Engines
_stopped: c_bool


def _start(profile: Profile, stopped: c_bool) -> None:
    global _engines, _stopped
    _engines, _stopped = Engines(profile), stopped
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The caller hears Ctrl-C, and stops them all.
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(job: Job[Result]) -> Result:
    return job.run(_engines, _advance)


def _advance(seconds: float) -> None:
    if _stopped.value:
        raise CancelledError("Indexing was stopped.")
