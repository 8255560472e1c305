"""Committing what indexing found: each part as it is done, then the whole of a video at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from vidclue.records import SOURCES, Findings, Mention, Passage, Source, Span, Structure
from vidclue.store import passages, vectors
from vidclue.store.database import Database
from vidclue.store.encoding import dump_findings, dump_records, load_findings
from vidclue.store.runs import Run, require_video


@dataclass(frozen=True, slots=True)
class Edition:
    """A video's index as questions will see it: the runs that start to serve, and the structure of the whole."""

    video_id: int
    runs: tuple[tuple[Run, Findings], ...]
    structure: Structure
    """The stored captions stay, unless the text encoder is another: then they are among its passages, embedded anew."""
    structure_settings: str
    image_encoder: str
    text_encoder: str
    complete: bool


class Writer:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_part(self, run: Run, span: Span, findings: Findings) -> None:
        matrix = np.array([frame.vector for frame in findings.frames], np.float32)
        with self._database.write() as db:
            require_video(db, run.video_id)
            db.execute(
                "INSERT INTO parts VALUES (?, ?, ?, ?, ?)",
                (run.id, span.start, span.end, dump_findings(findings), matrix.tobytes()),
            )
            db.executemany(
                "INSERT OR REPLACE INTO thumbnails VALUES (?, ?, ?)",
                [(run.id, float(frame.start), frame.thumbnail) for frame in findings.frames if frame.thumbnail],
            )

    def parts(self, run: Run) -> list[Findings]:
        """What was found in `run.parts`, in time order."""
        with self._database.read() as db:
            rows = db.execute("SELECT start, end, findings, vectors FROM parts WHERE run_id = ? ORDER BY 1", (run.id,))
            return [
                load_findings(findings, np.frombuffer(matrix, np.float32))
                for start, end, findings, matrix in rows
                if Span(start, end) in run.parts
            ]

    def publish(self, edition: Edition) -> None:
        video_id, structure = edition.video_id, edition.structure
        with self._database.write() as db:
            require_video(db, video_id)
            if not edition.complete and not all(_unfinished(db, run) for run, _ in edition.runs):
                return  # A preview that its indexer has overtaken.
            for run, findings in edition.runs:
                _serve(db, run, findings, finished=edition.complete)
            (encoder,) = db.execute("SELECT text_encoder FROM videos WHERE id = ?", (video_id,)).fetchone()
            for source in SOURCES:
                if source != "visual" or encoder != edition.text_encoder:
                    _replace_passages(db, video_id, source, [p for p in structure.passages if p.source == source])
            db.execute("DELETE FROM mentions WHERE video_id = ? AND source != 'visual'", (video_id,))
            insert_mentions(db, video_id, structure.mentions)
            db.execute(
                "INSERT OR REPLACE INTO structures VALUES (?, ?, ?, ?)",
                (
                    video_id,
                    edition.structure_settings,
                    dump_records(structure.segments),
                    dump_records(structure.relations),
                ),
            )
            db.execute(
                "UPDATE videos SET revision = revision + 1, complete = ?, image_encoder = ?, text_encoder = ? "
                "WHERE id = ?",
                (edition.complete, edition.image_encoder, edition.text_encoder, video_id),
            )


def insert_mentions(db: Connection, video_id: int, mentions: Iterable[Mention]) -> None:
    rows = [(video_id, m.start, m.end, m.key, m.name, m.kind, m.source) for m in mentions]
    db.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _replace_passages(db: Connection, video_id: int, source: Source, new: Sequence[Passage]) -> None:
    passages.delete(db, video_id, [source])
    passages.insert(db, passages.first_id(video_id, source), new)
    vectors.save(db, video_id, source, vectors.pack(new, [p.vector for p in new], centred=False) if new else None)


def _serve(db: Connection, run: Run, findings: Findings, *, finished: bool) -> None:
    db.execute("DELETE FROM runs WHERE video_id = ? AND stage = ? AND id != ?", (run.video_id, run.stage, run.id))
    db.execute(
        "UPDATE runs SET serving = 1, finished = ?, served_parts = ?, findings = ? WHERE id = ?",
        (finished, len(run.parts), dump_findings(findings), run.id),
    )
    if finished:
        db.execute("DELETE FROM parts WHERE run_id = ?", (run.id,))
    if run.stage == "picture":
        frames = findings.frames
        block = vectors.pack(frames, [frame.vector for frame in frames], centred=True) if frames else None
        vectors.save(db, run.video_id, "frames", block)


def _unfinished(db: Connection, run: Run) -> bool:
    """Whether it is still the latest run of its stage, and at work."""
    query = "SELECT id, finished FROM runs WHERE video_id = ? AND stage = ? ORDER BY id DESC LIMIT 1"
    return bool(db.execute(query, (run.video_id, run.stage)).fetchone() == (run.id, 0))
