"""Which videos the library holds, and the files that they came from."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from vidclue.records import SOURCES, Video
from vidclue.store import passages
from vidclue.store.database import Database


@dataclass(frozen=True, slots=True)
class Copy:
    """A file as it was last seen. A stamp changes whenever the file, or a subtitle file beside it, may have."""

    path: Path
    stamp: str
    sidecar_stamp: str
    mount: Path


@dataclass(frozen=True, slots=True)
class Entry:
    """A video with its copies, the one most lately seen first, and the encoders that made its vectors."""

    video: Video
    content_key: str
    copies: tuple[Copy, ...]
    added_at: datetime
    recorded_from: str
    image_encoder: str
    text_encoder: str
    subtitles_key: str

    def at(self, path: Path) -> Video:
        return self.video if path == self.video.path else replace(self.video, path=path)


@dataclass(frozen=True, slots=True)
class Sighting:
    """A file that is new or has changed. `video` describes its content, in case the library does not know that yet."""

    copy: Copy
    content_key: str
    video: Video
    recorded_from: str
    subtitles_key: str | None
    """Stands for the subtitle files beside it. None leaves the video with those that it was indexed with."""


class Shelf:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: dict[tuple[object, ...], Entry] = {}

    def entries(self) -> list[Entry]:
        """Every video, in the order they were added."""
        with self._database.read() as db:
            files: dict[int, list[tuple[bytes, str, str, bytes]]] = {}
            for row in db.execute("SELECT video_id, path, stamp, sidecar_stamp, mount FROM files ORDER BY id DESC"):
                files.setdefault(row[0], []).append(row[1:])
            rows = [(*row, *files[row[0]]) for row in db.execute(f"SELECT {_COLUMNS} FROM videos ORDER BY id")]
        # Every question lists the library, and making thousands of paths and dates again would be most of its time.
        self._known = known = {row: self._known.get(row) or _entry(*row) for row in rows}
        return list(known.values())

    def at(self, paths: Iterable[Path]) -> dict[Path, tuple[Entry, Copy]]:
        """What each of these files held when it was last seen. The time it takes does not grow with the library."""
        with self._database.read() as db:
            query = "SELECT video_id FROM files WHERE path = ?"
            wanted = {path: row[0] for path in paths for row in db.execute(query, (os.fsencode(path),))}
            entries = {video_id: self._entry(db, video_id) for video_id in set(wanted.values())}
        copies = ((entry, copy) for entry in entries.values() if entry for copy in entry.copies)
        return {copy.path: (entry, copy) for entry, copy in copies if copy.path in wanted}

    def entry(self, video_id: int) -> Entry | None:
        if not 0 < video_id < 2**63:
            return None
        with self._database.read() as db:
            return self._entry(db, video_id)

    def add(self, sightings: Sequence[Sighting]) -> list[int]:
        """Note files, and return the ids of the videos with their contents.

        A video whose last file now holds something else is deleted, since its answers would be stale.
        """
        with self._database.write() as db:
            paths = [(os.fsencode(sighting.copy.path),) for sighting in sightings]
            before = {row for path in paths for row in db.execute("SELECT video_id FROM files WHERE path = ?", path)}
            video_ids = [_add(db, sighting) for sighting in sightings]
            for (video_id,) in before:
                if not db.execute("SELECT 1 FROM files WHERE video_id = ?", (video_id,)).fetchone():
                    _delete(db, video_id)
        return video_ids

    def restamp(self, copy: Copy) -> None:
        """Note the new stamp of a file whose content has not changed."""
        with self._database.write() as db:
            db.execute("UPDATE files SET stamp = ? WHERE path = ?", (copy.stamp, os.fsencode(copy.path)))

    def unlink(self, paths: Collection[Path]) -> None:
        """Drop paths that a video has left. The caller makes sure that it keeps another."""
        with self._database.write() as db:
            db.executemany("DELETE FROM files WHERE path = ?", [(os.fsencode(path),) for path in paths])

    def set_recorded_at(self, video_id: int, moment: datetime, source: str) -> None:
        with self._database.write() as db:
            db.execute(
                "UPDATE videos SET recorded_at = ?, recorded_from = ? WHERE id = ?",
                (moment.isoformat(), source, video_id),
            )

    def forget(self, video_ids: Collection[int]) -> None:
        """Delete videos, and leave nothing of them, or of any deleted earlier, in the file or its log."""
        with self._database.write() as db:
            for video_id in video_ids:
                _delete(db, video_id)
            (last,) = db.execute("SELECT max(rowid) FROM unscrubbed").fetchone()
        if last is None:
            return
        with self._database.write() as db:
            passages.rebuild_words(db)
        self._database.rewrite()
        with self._database.write() as db:
            db.execute("DELETE FROM unscrubbed WHERE rowid <= ?", (last,))

    def _entry(self, db: Connection, video_id: int) -> Entry | None:
        video = db.execute(f"SELECT {_COLUMNS} FROM videos WHERE id = ?", (video_id,)).fetchone()
        query = "SELECT path, stamp, sidecar_stamp, mount FROM files WHERE video_id = ? ORDER BY id DESC"
        row = video and (*video, *db.execute(query, (video_id,)))
        return (self._known.get(row) or _entry(*row)) if row else None


_COLUMNS = (
    "id, duration, has_picture, has_sound, recorded_at, frame_rate, complete, "
    "content_key, added_at, recorded_from, image_encoder, text_encoder, subtitles_key"
)


def _entry(*row: Any) -> Entry:
    """From a row of `_COLUMNS`, followed by one tuple for each of its files."""
    video_id, duration, has_picture, has_sound, recorded_at, frame_rate, complete, key, added_at, *rest = row
    recorded_from, image_encoder, text_encoder, subtitles_key, *files = rest
    copies = tuple(
        Copy(Path(os.fsdecode(path)), stamp, sidecar_stamp, Path(os.fsdecode(mount)))
        for path, stamp, sidecar_stamp, mount in files
    )
    recorded = datetime.fromisoformat(recorded_at) if recorded_at else None
    video = Video(
        video_id, copies[0].path, duration, bool(has_picture), bool(has_sound), recorded, frame_rate, bool(complete)
    )
    added = datetime.fromisoformat(added_at)
    return Entry(video, key, copies, added, recorded_from, image_encoder, text_encoder, subtitles_key)


def _add(db: Connection, sighting: Sighting) -> int:
    video, copy, key = sighting.video, sighting.copy, sighting.content_key
    db.execute(
        "INSERT INTO videos "
        "(content_key, duration, has_picture, has_sound, frame_rate, recorded_at, recorded_from, added_at) "
        "SELECT ?, ?, ?, ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM videos WHERE content_key = ?)",
        (
            key,
            video.duration,
            video.has_picture,
            video.has_sound,
            video.frame_rate,
            video.recorded_at.isoformat() if video.recorded_at else None,
            sighting.recorded_from,
            datetime.now(UTC).isoformat(timespec="seconds"),
            key,
        ),
    )
    (video_id,) = db.execute("SELECT id FROM videos WHERE content_key = ?", (key,)).fetchone()
    db.execute(
        "INSERT OR REPLACE INTO files (path, video_id, stamp, sidecar_stamp, mount) VALUES (?, ?, ?, ?, ?)",
        (os.fsencode(copy.path), video_id, copy.stamp, copy.sidecar_stamp, os.fsencode(copy.mount)),
    )
    if video.recorded_at and sighting.recorded_from == "file name":
        db.execute(
            "UPDATE videos SET recorded_at = ?, recorded_from = 'file name' "
            "WHERE id = ? AND recorded_from != '--recorded-at'",
            (video.recorded_at.isoformat(), video_id),
        )
    if sighting.subtitles_key is not None:
        db.execute(
            "UPDATE videos SET subtitles_key = :key, complete = 0 WHERE id = :id AND subtitles_key != :key",
            {"key": sighting.subtitles_key, "id": video_id},
        )
    return int(video_id)


def _delete(db: Connection, video_id: int) -> None:
    passages.delete(db, video_id, SOURCES)
    db.execute("DELETE FROM videos WHERE id = ?", (video_id,))
    db.execute("INSERT INTO unscrubbed DEFAULT VALUES")
