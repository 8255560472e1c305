"""Looks inside a library's folder, from outside the code that wrote it."""

from contextlib import closing

from vidclue.store.contents import Store
from vidclue.store.database import Database
from vidclue.store.shelf import Shelf


def contents(folder):
    """All that was indexed, by file name, in a form that compares equal for equal libraries."""
    with closing(Database(folder)) as database:
        assert database.problems() == []
        store, held = Store(database), {}
        for video in (entry.video for entry in Shelf(database).entries()):
            findings, structure = store.findings(video.id), store.structure(video.id)
            vectors = [record.vector.round(4).tolist() for record in findings.frames + structure.passages]
            thumbnails = [store.thumbnail(video.id, frame.time) for frame in findings.frames]
            held[video.path.name] = (video.complete, findings, structure, vectors, thumbnails)
        return held


def every_byte(folder):
    """The names and contents of all its files."""
    return b"\n".join(path.name.encode() + path.read_bytes() for path in folder.rglob("*") if path.is_file())
