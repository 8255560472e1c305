"""Noticing files in a folder once they have stopped growing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event
from time import monotonic

from vidclue.errors import CancelledError, InputError
from vidclue.library import files
from vidclue.library.indexer import Indexer
from vidclue.library.reports import IndexReport


def watch(indexer: Indexer, folders: Sequence[Path], settle: float, stop: Event) -> Iterator[IndexReport]:
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder}: not a folder. Name the folder that new recordings arrive in.")

    def reports() -> Iterator[IndexReport]:
        with suppress(CancelledError):
            for paths in _settled(folders, settle, stop):
                yield indexer.index(paths)

    return reports()


def _settled(folders: Sequence[Path], settle: float, stop: Event) -> Iterator[list[Path]]:
    """Batches of files that have stayed the same for `settle` seconds, each again after every change, until `stop`.

    It polls, because network shares, which cameras write to, send no notices of change.
    """
    first_seen: dict[files.File, float] = {}
    handed_over: set[files.File] = set()
    while not stop.is_set():
        present = [file for found in files.find(folders) for file in found if isinstance(file, files.File)]
        now = monotonic()
        first_seen = {file: first_seen.get(file, now) for file in present}
        handed_over &= first_seen.keys()
        ready = [file for file, since in first_seen.items() if now - since >= settle and file not in handed_over]
        if ready:
            handed_over.update(ready)
            yield [file.path for file in ready]
        else:
            stop.wait(max(settle / 4, 0.05))
