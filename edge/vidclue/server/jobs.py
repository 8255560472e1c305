"""The queue of indexing jobs. An unfinished job is also a file, so that it survives a restart."""

import os
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Condition, Thread
from typing import Literal

from vidclue.errors import LibraryError, NotFoundError
from vidclue.library.reports import Progress
from vidclue.server.folders import Folders
from vidclue.server.indexer import Indexer, Outcome
from vidclue.server.lanes import BusyError

MOST_WAITING = 256
MOST_REMEMBERED = 256

State = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    path: Path
    state: State = "queued"
    progress: float = 0.0
    file: str = ""
    video_ids: tuple[int, ...] = ()
    errors: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")


class Jobs:
    """Runs jobs one at a time, oldest first. `on_end` gets the path of each job that will not run again."""

    def __init__(
        self, journal: Path, folders: Folders, start_indexer: Callable[[], Indexer], on_end: Callable[[Path], None]
    ) -> None:
        self._journal = journal
        self._start_indexer = start_indexer
        self._on_end = on_end
        self._changed = Condition()
        self._indexer: Indexer | None = None
        self._closing = False
        journal.mkdir(mode=0o700, parents=True, exist_ok=True)
        left = (Job(file.stem, Path(os.fsdecode(file.read_bytes()))) for file in sorted(journal.glob("*.job")))
        self._jobs = {job.id: job for job in left if folders.hold(job.path)}
        self._thread = Thread(target=self._work, name="jobs")

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Stop at once. The unfinished jobs resume at the next start."""
        with self._changed:
            self._closing = True
            self._interrupt()
            self._changed.notify()
        self._thread.join()

    def all(self) -> list[Job]:
        with self._changed:
            return list(self._jobs.values())

    def get(self, job_id: str) -> Job:
        with self._changed:
            if job_id not in self._jobs:
                raise NotFoundError(f"There is no job {job_id}. Those that have ended are forgotten at a restart.")
            return self._jobs[job_id]

    def check_room(self) -> None:
        if sum(job.state == "queued" for job in self.all()) >= MOST_WAITING:
            raise BusyError("jobs")

    def submit(self, path: Path) -> Job:
        """A path that is already waiting keeps its job."""
        with self._changed:
            if waiting := [job for job in self.all() if job.path == path and job.state == "queued"]:
                return waiting[0]
            self.check_room()
            job = Job(f"{time.time_ns():x}{secrets.token_hex(2)}", path)
            try:
                draft = self._file(job).with_suffix(".part")
                draft.write_bytes(os.fsencode(path))
                draft.replace(self._file(job))
            except OSError as error:
                raise LibraryError(f"{self._journal}: {error.strerror}. Make room, or make it writable.") from error
            self._jobs[job.id] = job
            self._changed.notify()
            return job

    def cancel(self, job_id: str) -> None:
        """Stop a job, or take one that has ended off the list."""
        with self._changed:
            job = self.get(job_id)
            self._end(replace(job, state="cancelled"))
            if job.ended:
                self._jobs.pop(job.id, None)
            if job.state == "running":
                self._interrupt()
            else:
                self._on_end(job.path)

    def drop(self, video_id: int, path: Path) -> None:
        """Leave no job that names a video, or would index it again, once it is to be forgotten."""
        with self._changed:
            for job in self.all():
                if job.path == path or (job.ended and video_id in job.video_ids):
                    self.cancel(job.id)
                    self._jobs.pop(job.id, None)

    def _work(self) -> None:
        while taken := self._take():
            job, indexer = taken
            outcome = indexer.index(job.path, partial(self._advance, job.id))
            with self._changed:
                is_ours = self._is_running(job.id)
                if is_ours:
                    self._finish(self._jobs[job.id], outcome)
                keep = is_ours and outcome and any(job.state == "queued" for job in self.all())
            if not keep:
                self._dismiss_indexer()
            if not self._file(job).exists():
                self._on_end(job.path)
        self._dismiss_indexer()

    def _take(self) -> tuple[Job, Indexer] | None:
        with self._changed:
            while not self._closing:
                if job := next((job for job in self.all() if job.state == "queued"), None):
                    self._jobs[job.id] = replace(job, state="running")
                    self._indexer = self._indexer or self._start_indexer()
                    return job, self._indexer
                self._changed.wait()
            return None

    def _advance(self, job_id: str, news: Progress) -> None:
        share = news.done / news.total if news.phase == "indexing" and news.total else 0.0
        with self._changed:
            if self._is_running(job_id):
                self._jobs[job_id] = replace(self._jobs[job_id], progress=min(share, 1.0), file=news.path.name)

    def _finish(self, job: Job, outcome: Outcome | None) -> None:
        if outcome is None:
            # Its file stays: the machine may be shutting down, and have stopped that process before this one.
            cause = "indexing stopped abruptly, perhaps for lack of memory. Add it again, or restart the server."
            self._jobs[job.id] = replace(job, state="failed", file="", errors=(f"{job.path}: {cause}",))
            return
        job = replace(job, video_ids=outcome.video_ids, errors=outcome.errors, notes=outcome.notes)
        self._end(replace(job, state="failed") if job.errors else replace(job, state="done", progress=1.0))

    def _end(self, job: Job) -> None:
        self._file(job).unlink(missing_ok=True)
        self._jobs[job.id] = replace(job, file="")
        for old in [job for job in self.all() if job.ended][:-MOST_REMEMBERED]:
            del self._jobs[old.id]

    def _is_running(self, job_id: str) -> bool:
        return job_id in self._jobs and self._jobs[job_id].state == "running"

    def _interrupt(self) -> None:
        if self._indexer:
            self._indexer.interrupt()

    def _dismiss_indexer(self) -> None:
        with self._changed:
            indexer, self._indexer = self._indexer, None
        if indexer:
            indexer.close()

    def _file(self, job: Job) -> Path:
        return self._journal / f"{job.id}.job"
