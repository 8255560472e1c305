"""Where jobs run. Threads of this process, here; `processes` and `cluster` have the same interface."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from vidclue.engines import Engines
from vidclue.engines.hardware import return_freed_memory, usable_cores
from vidclue.indexing.jobs import Advance, Job, PartJob, Result, StructureJob
from vidclue.indexing.parts import LONGEST_PART
from vidclue.profile import Profile

MOST_THREADS = 8
"""Each job holds its own audio, frames and activations, so further cores go to the models within each job."""


class Workers(Protocol):
    @property
    def size(self) -> int:
        """How many jobs run at once."""

    def submit(self, job: Job[Result], advance: Advance) -> Future[Result]: ...

    def no_more_parts(self) -> None:
        """Only structure is left to do, so the models that read files may be freed to make room for its own."""

    def close(self) -> None:
        """Drop the jobs that have not started, and free the models."""


class ThreadWorkers:
    """One thread for each core, sharing one copy of the models. Fewer `jobs` than cores share the cores out."""

    def __init__(self, profile: Profile, jobs: int) -> None:
        self.size = max(1, min(profile.runtime.threads or usable_cores(), MOST_THREADS, jobs))
        self._engines = Engines(profile, workers=self.size)
        self._threads = ThreadPoolExecutor(self.size, thread_name_prefix="index")

    def submit(self, job: Job[Result], advance: Advance) -> Future[Result]:
        def run() -> Result:
            with self._engines.sessions.crew.job():
                result = job.run(self._engines, advance)
            self._make_room(job)
            return result

        return self._threads.submit(run)

    def no_more_parts(self) -> None:
        self._engines.release("speech", "vad", "image_text", "ocr")

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._engines.close()

    def _make_room(self, done: Job[object]) -> None:
        """Long videos fill the memory. Short ones do not, and would be slowed by having to get it back each time."""
        if isinstance(done, StructureJob) and done.duration > LONGEST_PART:
            self._engines.release("text", "tagger")
        if isinstance(done, PartJob) and done.recording.duration > LONGEST_PART:
            return_freed_memory()


def with_threads(profile: Profile, threads: int) -> Profile:
    return profile.model_copy(update={"runtime": profile.runtime.model_copy(update={"threads": threads})})
