"""What was found in the videos, as questions read it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import cast

import numpy as np

from vidclue.records import (
    SOURCES,
    Findings,
    Gap,
    Match,
    Mention,
    Passage,
    Relation,
    Scope,
    Segment,
    Source,
    Structure,
    Vector,
)
from vidclue.store import passages, vectors
from vidclue.store.database import Database
from vidclue.store.encoding import load_findings, load_records
from vidclue.store.runs import STAGE_SOURCES, Stage
from vidclue.store.writer import insert_mentions


class Store:
    """Any thread may call it. A video that was forgotten meanwhile reads as empty."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._scanner = vectors.Scanner()

    def revision(self, video_id: int) -> int:
        """Changes whenever the video's findings or structure are replaced, but not when captions are added."""
        with self._database.read() as db:
            row = db.execute("SELECT revision FROM videos WHERE id = ?", (video_id,)).fetchone()
        return int(row[0]) if row else -1

    def findings(self, video_id: int, stages: Collection[Stage] = ("speech", "picture")) -> Findings:
        """In time order and without thumbnails. What is still to be indexed is among the gaps."""
        with self._database.read() as db:
            video = db.execute("SELECT duration, has_sound, has_picture FROM videos WHERE id = ?", (video_id,))
            duration, has_sound, has_picture = video.fetchone() or (0.0, False, False)
            speech, picture = (
                _served(db, video_id, stage, duration if present else None) if stage in stages else Findings()
                for stage, present in zip(STAGE_SOURCES, (has_sound, has_picture), strict=True)
            )
        gaps = sorted(speech.gaps + picture.gaps, key=lambda gap: gap.start)
        return replace(picture, utterances=speech.utterances, gaps=tuple(gaps), notes=speech.notes + picture.notes)

    def structure(self, video_id: int) -> Structure:
        """With the captions made so far, as `visual` passages."""
        with self._database.read() as db:
            found = [passage for source in SOURCES for passage in _passages(db, video_id, source)]
            row = db.execute("SELECT segments, relations FROM structures WHERE video_id = ?", (video_id,)).fetchone()
            mentions = db.execute(f"SELECT {_MENTION} FROM mentions WHERE video_id = ? ORDER BY rowid", (video_id,))
            segments, relations = row or ("[]", "[]")
            return Structure(
                tuple(sorted(found, key=lambda passage: passage.start)),
                load_records(Segment, segments),
                tuple(Mention(*mention) for mention in mentions),
                load_records(Relation, relations),
            )

    def captions(self, video_id: int) -> list[Passage]:
        with self._database.read() as db:
            return _passages(db, video_id, "visual")

    def match_passages(
        self, terms: Iterable[str], scope: Scope, sources: Collection[Source], limit: int
    ) -> list[Match]:
        """The best by BM25 of those with any of the terms, stemmed. A term of several words is a phrase."""
        with self._database.read() as db:
            return passages.match(db, terms, scope, sources, limit)

    def nearest_passages(self, vector: Vector, scope: Scope, sources: Collection[Source], limit: int) -> list[Match]:
        with self._database.read() as db:
            return [
                passages.fetch(db, passages.first_id(near.video_id, cast(Source, near.kind)) + near.row, near.cosine)
                for near in self._scanner.nearest(db, vector, scope, sources, limit)
            ]

    def nearest_frames(self, vector: Vector, scope: Scope, limit: int) -> list[Match]:
        with self._database.read() as db:
            nearest = self._scanner.nearest(db, vector, scope, ["frames"], limit)
        return [Match(near.start, near.end, near.video_id, "visual", near.cosine) for near in nearest]

    def mentions(self, keys: Iterable[str], scope: Scope) -> list[tuple[int, Mention]]:
        """Each mention of these entities within the scope, with its video's id."""
        windows = passages.by_video(scope)
        query = f"SELECT video_id, {_MENTION} FROM mentions WHERE key = ? AND video_id BETWEEN ? AND ?"
        ids = min(windows, default=0), max(windows, default=0)
        with self._database.read() as db:
            rows = [row for key in dict.fromkeys(keys) for row in db.execute(query, (key, *ids)) if row[0] in windows]
        found = [(video_id, Mention(*mention)) for video_id, *mention in rows]
        return [(video_id, m) for video_id, m in found if any(w.overlap(m) >= 0 for w in windows[video_id])]

    def thumbnail(self, video_id: int, time: float) -> bytes | None:
        """The JPEG that stands for the picture at this time."""
        with self._database.read() as db:
            row = db.execute(
                "SELECT jpeg FROM thumbnails WHERE start <= ? AND run_id = "
                "(SELECT id FROM runs WHERE video_id = ? AND stage = 'picture' ORDER BY serving DESC LIMIT 1) "
                "ORDER BY start DESC LIMIT 1",
                (max(float(time), 0.0), video_id),
            ).fetchone()
        return bytes(row[0]) if row else None

    def add_captions(self, video_id: int, captions: Sequence[Passage], mentions: Iterable[Mention] = ()) -> None:
        """Keep captions and the entities in them. A caption with the same times and words is not kept twice."""
        with self._database.write() as db:
            old = passages.select(db, video_id, "visual")
            known = {(start, end, text) for start, end, text, _ in old}
            new = [caption for caption in captions if (caption.start, caption.end, caption.text) not in known]
            if not new or not db.execute("SELECT 1 FROM videos WHERE id = ?", (video_id,)).fetchone():
                return
            passages.insert(db, passages.first_id(video_id, "visual") + len(old), new)
            insert_mentions(db, video_id, mentions)
            block = vectors.pack(new, [caption.vector for caption in new], centred=False)
            before = vectors.load(db, video_id, "visual")
            vectors.save(db, video_id, "visual", vectors.joined(before, block) if before else block)


_MENTION = "start, end, key, name, kind, source"


def _served(db: Connection, video_id: int, stage: Stage, duration: float | None) -> Findings:
    """What one stage found. `duration` is None for a recording without the stream that the stage reads."""
    query = "SELECT findings FROM runs WHERE video_id = ? AND stage = ? AND serving"
    row = db.execute(query, (video_id, stage)).fetchone()
    if row is None:
        gaps = () if duration is None else (Gap(0.0, duration, source, "unindexed") for source in STAGE_SOURCES[stage])
        return Findings(gaps=tuple(gaps))
    block = vectors.load(db, video_id, "frames") if stage == "picture" else None
    return load_findings(row[0], block.vectors() if block else np.empty(0, np.float32))


def _passages(db: Connection, video_id: int, source: Source) -> list[Passage]:
    block = vectors.load(db, video_id, source)
    if block is None:
        return []
    rows = zip(passages.select(db, video_id, source), block.vectors(), strict=True)
    return [Passage(start, end, source, text, vector, heading) for (start, end, text, heading), vector in rows]
