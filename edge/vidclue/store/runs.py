"""Each go at one stage of one video: its settings, and the parts of it that are done."""

from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Literal

from vidclue.errors import NotFoundError
from vidclue.records import Source, Span
from vidclue.store.database import Database

Stage = Literal["speech", "picture"]
STAGE_SOURCES: dict[Stage, tuple[Source, ...]] = {"speech": ("speech",), "picture": ("screen", "visual")}


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    video_id: int
    stage: Stage
    settings: str
    subtitles_key: str
    serving: bool
    """Whether questions are answered from it."""
    finished: bool
    served_parts: int
    parts: tuple[Span, ...]
    """The parts that are done, until it is finished."""


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, video_id: int) -> list[Run]:
        with self._database.read() as db:
            rows = db.execute(
                "SELECT id, stage, settings, subtitles_key, serving, finished, served_parts FROM runs "
                "WHERE video_id = ? ORDER BY id",
                (video_id,),
            ).fetchall()
            runs = []
            for run_id, stage, settings, subtitles_key, serving, finished, served in rows:
                done = db.execute("SELECT start, end FROM parts WHERE run_id = ? ORDER BY start", (run_id,))
                parts = tuple(Span(*part) for part in done)
                runs.append(
                    Run(run_id, video_id, stage, settings, subtitles_key, bool(serving), bool(finished), served, parts)
                )
        return runs

    def settings(self, video_ids: Iterable[int]) -> list[tuple[int, str, str]]:
        """The video's id, the stage and its settings, for each stage that these videos are answered from."""
        query = (
            "SELECT video_id, stage, settings FROM runs WHERE video_id = :id AND serving "
            "UNION ALL SELECT video_id, 'structure', settings FROM structures WHERE video_id = :id"
        )
        with self._database.read() as db:
            return [row for video_id in video_ids for row in db.execute(query, {"id": video_id})]

    def unfinished(self) -> set[int]:
        """The ids of videos with a run that was begun and not finished."""
        with self._database.read() as db:
            return {video_id for (video_id,) in db.execute("SELECT video_id FROM runs WHERE NOT finished")}

    def begin(self, video_id: int, stage: Stage, settings: str, subtitles_key: str) -> Run:
        """A new run, in place of any unfinished one that no question is answered from."""
        with self._database.write() as db:
            require_video(db, video_id)
            db.execute("DELETE FROM runs WHERE video_id = ? AND stage = ? AND NOT serving", (video_id, stage))
            (run_id,) = db.execute(
                "INSERT INTO runs (video_id, stage, settings, subtitles_key) VALUES (?, ?, ?, ?) RETURNING id",
                (video_id, stage, settings, subtitles_key),
            ).fetchone()
        return Run(run_id, video_id, stage, settings, subtitles_key, False, False, 0, ())


def require_video(db: Connection, video_id: int) -> None:
    if not db.execute("SELECT 1 FROM videos WHERE id = ?", (video_id,)).fetchone():
        raise NotFoundError(f"Video {video_id} was forgotten or replaced meanwhile. Index its file again to keep it.")
