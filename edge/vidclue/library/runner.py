"""Keeping the workers busy with the jobs of many videos. Only the calling thread writes to the library."""

import time
from collections import deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Any

from filelock import BaseFileLock

from vidclue.errors import CancelledError, MediaError, NotFoundError, VidclueError
from vidclue.indexing.jobs import PartJob, StructureJob
from vidclue.indexing.stages import Redo
from vidclue.indexing.workers import Workers
from vidclue.library.claims import claim
from vidclue.library.priority import Priority
from vidclue.library.reports import IndexReport, Progress
from vidclue.library.work import Work
from vidclue.profile import Profile
from vidclue.records import Video
from vidclue.store.database import Database
from vidclue.store.shelf import Shelf

TICK = 0.2
"""Seconds between reports of progress, and between looks at videos that another indexer has."""
TRIES = 3
"""For a job that was under way when a worker process died."""


@dataclass(slots=True)
class _Running:
    work: Work
    job: PartJob | StructureJob
    seconds_done: float = 0.0
    tries: int = 0


class Runner:
    def __init__(
        self, database: Database, profile: Profile, workers: Workers, priority: Priority, redo: Collection[Redo]
    ) -> None:
        self._database, self._profile, self._workers = database, profile, workers
        self._priority, self._redo = priority, redo
        self._queue: deque[Video] = deque()
        self._claimed: dict[Work, BaseFileLock] = {}
        self._running: dict[Future[Any], _Running] = {}
        self._stopped = Event()
        self._indexed: list[Video] = []
        self._failures: list[MediaError] = []
        self._notes: list[str] = []

    def run(self, videos: Sequence[Video], tell: Callable[[Progress], None], *, patient: bool) -> IndexReport:
        """Index the videos, then close the workers. Those that another indexer has are waited for, if `patient`."""
        self._queue.extend(videos)
        total = sum(video.duration for video in videos)
        try:
            self._fill()
            while self._running or (self._queue and patient):
                current = (
                    next(iter(self._claimed)).entry.video if self._claimed else next(iter(self._queue), videos[-1])
                )
                tell(Progress("indexing", current.path, max(0.0, total - self._seconds_left()), total))
                if not self._running:
                    time.sleep(TICK)
                for future in wait(self._running, TICK, FIRST_COMPLETED).done:
                    self._commit(future, self._running.pop(future))
                self._fill()
        finally:
            self._stopped.set()
            self._workers.close()
            for lock in self._claimed.values():
                lock.release()
        return IndexReport(tuple(self._indexed), (), tuple(self._failures), tuple(self._notes))

    def _fill(self) -> None:
        """Keep a job waiting for each worker, and no more, so that few videos are claimed and few are half done."""
        while len(self._running) < 2 * self._workers.size:
            running = next((_Running(work, job) for work in self._claimed if (job := work.next_job())), None)
            if running:
                if isinstance(running.job, StructureJob) and not self._has_parts():
                    self._workers.no_more_parts()
                self._submit(running)
            elif not self._claim_next():
                return

    def _submit(self, running: _Running) -> None:
        running.tries += 1
        self._running[self._workers.submit(running.job, partial(self._advance, running))] = running

    def _has_parts(self) -> bool:
        under_way = any(isinstance(running.job, PartJob) for running in self._running.values())
        return under_way or bool(self._queue) or any(work.parts_left for work in self._claimed)

    def _claim_next(self) -> bool:
        for video in self._queue:
            if lock := claim(self._database.folder, video.id):
                self._queue.remove(video)
                with ExitStack() as unless_needed:
                    unless_needed.callback(lock.release)
                    if work := self._open(video):
                        self._claimed[work] = lock
                        unless_needed.pop_all()
                return True
        return False

    def _open(self, video: Video) -> Work | None:
        """None when there is nothing to do after all: another indexer has finished it, or it is gone."""
        entry = Shelf(self._database).entry(video.id)
        try:
            work = entry and Work(self._database, self._profile, entry, self._redo)
        except MediaError as failure:
            self._failures.append(failure)
            return None
        return work if work and not work.finished else None

    def _advance(self, running: _Running, seconds: float) -> None:
        running.seconds_done += seconds
        if not self._stopped.is_set():
            self._priority.give_way()
        if self._stopped.is_set() or running.work not in self._claimed:
            raise CancelledError("Indexing was stopped.")

    def _commit(self, future: Future[Any], running: _Running) -> None:
        work, job = running.work, running.job
        if work not in self._claimed:
            return
        if isinstance(future.exception(), BrokenExecutor) and running.tries < TRIES:
            self._submit(running)
            return
        try:
            result = _result(future, work.entry.video)
            if isinstance(job, PartJob):
                work.commit_part(job, result)
                return
            work.commit_structure(job, result)
            self._indexed.append(replace(work.entry.video, complete=True))
            self._notes += work.notes
        except MediaError as failure:
            self._failures.append(failure)
        except NotFoundError:
            self._failures.append(
                MediaError(work.entry.video.path, "it was forgotten or replaced while being indexed.")
            )
        self._claimed.pop(work).release()

    def _seconds_left(self) -> float:
        under_way = sum(
            running.work.share(min(running.seconds_done, running.job.span.seconds))
            for running in self._running.values()
            if isinstance(running.job, PartJob) and running.work in self._claimed
        )
        waiting = sum(video.duration for video in self._queue)
        return waiting + sum(work.seconds_left for work in self._claimed) - under_way


def _result(future: Future[Any], video: Video) -> Any:
    """Whatever one odd file provokes in a decoder or a model, it fails alone."""
    try:
        return future.result()
    except VidclueError:
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise MediaError(video.path, f"indexing failed ({cause}). Convert it to MP4, or report this.") from error
