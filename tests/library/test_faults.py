"""Kills, a full disk, and several processes at once. Children run the real command on model doubles."""

import json
import multiprocessing
import random
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest
from doubled_command import Child
from stored import contents, every_byte
from tone_video import WORDS, write_tone_video

from vidclue import Library
from vidclue.errors import CancelledError

pytestmark = pytest.mark.skipif("forkserver" not in multiprocessing.get_all_start_methods(), reason="needs POSIX")


def committed(folder):
    """The parts that are safe, with those of finished stages as the start None."""
    if not (folder / "library.db").exists():
        return set()
    with Library(folder) as library:
        assert library.problems() == []
    with closing(sqlite3.connect(folder / "library.db")) as db:
        rows = db.execute(
            "SELECT CAST(path AS TEXT), stage, start FROM files JOIN runs USING (video_id) "
            "LEFT JOIN parts ON run_id = runs.id WHERE finished OR start IS NOT NULL"
        )
        return {(Path(path).name, stage, start) for path, stage, start in rows}


def test_thirty_kills_at_random_points_lose_nothing(library, videos, undisturbed, tmp_path, jobs):
    whole = Child(tmp_path / "timed", "index", videos)
    began = time.monotonic()
    assert whole.wait() == 0
    length, chance, kills, partial = time.monotonic() - began, random.Random(4), 0, 0
    for attempt in range(200):
        folder = tmp_path / f"killed-{attempt}"
        child = Child(folder, "index", videos)
        time.sleep(chance.uniform(0, length))
        kills += child.stop(signal.SIGKILL) == -signal.SIGKILL
        safe = committed(folder)
        partial += any(start is not None for _, _, start in safe)
        jobs.clear()

        with Library(folder) as resumed:
            assert resumed.index(videos).failures == ()

        assert contents(folder) == undisturbed
        assert not [job for job in jobs if job in safe or (*job[:2], None) in safe]
        if kills >= 30 and partial:
            return
    pytest.fail("the children kept finishing before they were killed")


def test_ctrl_c_stops_with_one_line_and_the_next_run_resumes(library, library_folder, videos, undisturbed):
    child = Child(library_folder, "index", videos, stall_from=12)
    child.wait_for_stall()

    assert child.stop(signal.SIGINT) == 130
    assert child.errors() == "Stopped. What was finished is kept.\n"
    library.index(videos)
    assert contents(library_folder) == undisturbed


@pytest.mark.parametrize("room", [40_000, 450_000, 700_000])
def test_a_full_disk_is_one_line_and_the_next_run_resumes(library, videos, undisturbed, tmp_path, room):
    child = Child(tmp_path / "full", "index", videos, largest_file=room)

    assert child.wait() == 1
    assert child.errors().count("\n") == 1
    assert "Free some space" in child.errors()
    with Library(tmp_path / "full") as resumed:
        resumed.index(videos)
    assert contents(tmp_path / "full") == undisturbed


def test_indexers_that_start_together_share_the_work(library, videos, undisturbed, tmp_path):
    children = [Child(tmp_path / "shared", "index", videos, "--json") for _ in range(3)]

    assert [child.wait() for child in children] == [0, 0, 0]
    assert sum(len(json.loads(child.output())["indexed"]) for child in children) == 2
    assert contents(tmp_path / "shared") == undisturbed


def test_a_video_answers_from_its_first_parts_while_another_process_indexes_it(library, library_folder, videos):
    path = videos / "a.mp4"
    child = Child(library_folder, "index", path, stall_from=12)
    child.wait_for_stall()
    while not {("a.mp4", "speech", start) for start in (0, 6)} <= committed(library_folder):
        time.sleep(0.01)

    hits, transcript = library.search("walrus", path), library.transcript(library.video(path))
    child.stop(signal.SIGKILL)

    assert hits[0].start < 3
    assert "not fully indexed" in hits.notes[0]
    # Parts of speech meet at the best pause within six seconds of their edge, and here the first is as good as any.
    assert [said.text for said in transcript] == [f"The {word}." for word in WORDS[:2]]
    assert "not indexed yet at 0:12–0:24" in transcript.notes[0]
    assert library.search("tundra", path).notes == ()
    assert library.info(path).gaps == ()


def test_questions_that_start_together_on_a_new_file_all_wait_for_it(library, tmp_path):
    spoken = write_tone_video(tmp_path / "spoken.m4a", picture=False)

    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(lambda _: library.search("walrus", spoken), range(3)))


def test_forgetting_a_video_that_is_being_indexed_keeps_it_forgotten(library, library_folder, videos):
    def forget_once(progress):
        if progress.phase == "indexing" and library.videos():
            library.forget(videos)

    report = library.index(videos / "a.mp4", progress=forget_once)

    assert "forgotten" in report.failures[0].cause
    assert b"walrus" not in every_byte(library_folder)


def test_cancel_keeps_what_was_finished_and_frees_the_video(library, library_folder, videos):
    cancel = threading.Event()

    with pytest.raises(CancelledError):
        library.index(videos, cancel=cancel, progress=lambda _: committed(library_folder) and cancel.set())

    assert committed(library_folder)
    assert len(library.index(videos).indexed) == 2


def test_progress_runs_forward_to_the_whole_length(library, videos):
    told = []

    library.index(videos, progress=told.append)

    done = [progress.done for progress in told if progress.phase == "indexing"]
    assert all(later > earlier - 1e-6 for earlier, later in pairwise(done))
    assert done[-1] == pytest.approx(told[-1].total) == pytest.approx(36)


def test_indexing_waits_for_a_question(library, videos, jobs):
    with ThreadPoolExecutor() as threads:
        with library._priority.question():
            indexing = threads.submit(library.index, videos)
            time.sleep(0.5)
            assert [job for job in jobs if job[1] == "picture"] == []
        assert len(indexing.result().indexed) == 2


def test_many_threads_search_while_one_indexes(library, videos, tmp_path):
    known = write_tone_video(tmp_path / "known.mp4", ["ocelot"])
    library.index(known)

    with ThreadPoolExecutor(5) as threads:
        indexing = threads.submit(library.index, videos)
        found = list(threads.map(lambda _: library.search("ocelot"), range(20)))

    assert len(indexing.result().indexed) == 2
    assert all(known in {hit.video.path for hit in hits} for hits in found)
