"""Indexing in a process of its own, at low priority.

Questions then get the processor at once, the models' memory is returned afterwards, and a file that crashes a
decoder fails its job without taking the server down.
"""

import multiprocessing
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from vidclue.errors import VidclueError
from vidclue.library import Library
from vidclue.library.reports import IndexReport, OnProgress, Progress
from vidclue.profile import Profile
from vidclue.server.folders import Folders

# Not the very lowest, at which any other busy program would all but stop a job.
if sys.platform == "win32":
    LOW_PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS
else:
    LOW_PRIORITY = 10


@dataclass(frozen=True, slots=True)
class Outcome:
    video_ids: tuple[int, ...] = ()
    errors: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Indexer:
    """The server's end."""

    def __init__(self, library_folder: Path, profile: Profile, folders: Folders) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, library_folder, profile, folders))
        self._process.start()
        theirs.close()

    def index(self, path: Path, progress: OnProgress) -> Outcome | None:
        """None if the process ended first."""
        try:
            self._pipe.send(path)
            while isinstance(news := self._pipe.recv(), Progress):
                progress(news)
        except (EOFError, OSError):
            return None
        assert isinstance(news, Outcome)
        return news

    def interrupt(self) -> None:
        """Any thread may call it. The library commits each finished part, so they are kept."""
        self._process.kill()

    def close(self) -> None:
        self._pipe.close()
        self._process.join()


def _serve(pipe: Connection, library_folder: Path, profile: Profile, folders: Folders) -> None:
    psutil.Process().nice(LOW_PRIORITY)
    # Ctrl-C reaches every process on the terminal, and the server decides what becomes of the job.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with Library(library_folder, profile) as library, suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_index(library, folders, pipe.recv(), pipe.send))


def _index(library: Library, folders: Folders, path: Path, progress: OnProgress) -> Outcome:
    try:
        paths, refusals = folders.confine(path)
        report = library.index(*paths, progress=progress) if paths else IndexReport()
    except VidclueError as error:
        return Outcome(errors=(str(error),))
    video_ids = dict.fromkeys(video.id for video in report.indexed + report.known)
    return Outcome(tuple(video_ids), (*map(str, report.failures), *refusals), report.notes)
