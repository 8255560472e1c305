from contextlib import contextmanager
from queue import SimpleQueue

import pytest
from serving import eventually

from vidclue.errors import NotFoundError
from vidclue.library.reports import Progress
from vidclue.server.folders import Folders
from vidclue.server.indexer import Outcome
from vidclue.server.jobs import MOST_WAITING, Jobs
from vidclue.server.lanes import BusyError


class HeldIndexer:
    """Gets a quarter of the way, and waits to be given its outcome."""

    def __init__(self):
        self.outcomes = SimpleQueue()

    def index(self, path, progress):
        progress(Progress("indexing", path, 15, 60))
        return self.outcomes.get()

    def interrupt(self):
        self.outcomes.put(None)

    def close(self):
        pass


@pytest.fixture
def indexers():
    return []


@pytest.fixture
def running(tmp_path, indexers):
    def start_indexer():
        indexers.append(HeldIndexer())
        return indexers[-1]

    @contextmanager
    def running(folder=tmp_path):
        jobs = Jobs(tmp_path / "jobs", Folders((folder,), tmp_path / "uploads"), start_indexer, lambda path: None)
        jobs.start()
        try:
            yield jobs
        finally:
            jobs.close()

    return running


def wait_for_states(jobs, *states):
    eventually(lambda: tuple(job.state for job in jobs.all()) == states, patience=20)


def test_jobs_run_in_order_with_progress_and_share_a_process(running, indexers, tmp_path):
    with running() as jobs:
        first, second = jobs.submit(tmp_path / "a.mp4"), jobs.submit(tmp_path / "b.mp4")
        assert jobs.submit(tmp_path / "b.mp4").id == second.id
        assert eventually(lambda: jobs.get(first.id).progress) == 0.25
        indexers[0].outcomes.put(Outcome(video_ids=(7,)))
        indexers[0].outcomes.put(Outcome(errors=("b.mp4: empty",)))
        wait_for_states(jobs, "done", "failed")
        assert (jobs.get(first.id).video_ids, jobs.get(second.id).errors) == ((7,), ("b.mp4: empty",))
    assert len(indexers) == 1
    assert not any((tmp_path / "jobs").iterdir())


def test_cancelling_stops_only_that_job(running, tmp_path):
    with running() as jobs:
        first, second, _ = (jobs.submit(tmp_path / name) for name in "abc")
        wait_for_states(jobs, "running", "queued", "queued")
        jobs.cancel(second.id)
        jobs.cancel(first.id)
        wait_for_states(jobs, "cancelled", "cancelled", "running")
        jobs.cancel(first.id)
        with pytest.raises(NotFoundError):
            jobs.get(first.id)


def test_a_crash_fails_its_job_until_a_restart_and_the_next_one_runs(running, indexers, tmp_path):
    with running() as jobs:
        crashing, _ = (jobs.submit(tmp_path / name) for name in "ab")
        wait_for_states(jobs, "running", "queued")
        indexers[0].outcomes.put(None)
        wait_for_states(jobs, "failed", "running")
        assert "stopped abruptly" in jobs.get(crashing.id).errors[0]
    with running() as jobs:
        assert jobs.all()[0].id == crashing.id


def test_unfinished_jobs_survive_a_restart_that_serves_their_folder(running, tmp_path):
    with running() as jobs:
        ids = [jobs.submit(tmp_path / name).id for name in "abc"]
        wait_for_states(jobs, "running", "queued", "queued")
        jobs.cancel(ids.pop(1))
    with running(tmp_path / "elsewhere") as jobs:
        assert jobs.all() == []
    with running() as jobs:
        wait_for_states(jobs, "running", "queued")
        assert [job.id for job in jobs.all()] == ids


def test_the_queue_is_bounded(running, tmp_path):
    with running() as jobs:
        jobs.submit(tmp_path / "first")
        wait_for_states(jobs, "running")
        for number in range(MOST_WAITING):
            jobs.submit(tmp_path / str(number))
        with pytest.raises(BusyError):
            jobs.submit(tmp_path / "one more")
