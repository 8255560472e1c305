"""Bringing the library up to date with files and folders."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from vidclue.errors import InputError
from vidclue.indexing import parts, stages
from vidclue.indexing.cluster_address import Cluster
from vidclue.indexing.stages import Redo
from vidclue.library import files
from vidclue.library.intake import Intake, is_current, take_in
from vidclue.library.priority import Priority
from vidclue.library.reports import IndexReport, OnProgress, Progress, several
from vidclue.profile import Profile
from vidclue.records import Video
from vidclue.store.database import Database
from vidclue.store.runs import Runs
from vidclue.store.shelf import Shelf

if TYPE_CHECKING:
    from vidclue.answering.detective import Detective
    from vidclue.indexing.workers import Workers


@dataclass(frozen=True, slots=True)
class Indexer:
    database: Database
    shelf: Shelf
    profile: Profile
    priority: Priority
    tell: OnProgress
    workers: int | Cluster | None = None
    """So many processes, or a cluster. By default, threads of this process."""

    def index(
        self, paths: Sequence[Path], redo: Collection[Redo] = (), recorded_at: datetime | None = None
    ) -> IndexReport:
        """Index what is new, changed or unfinished, and the `redo` stages of the rest."""
        intake = take_in(self.shelf, chain.from_iterable(files.find(paths)), self.tell)
        if recorded_at:
            intake = self._dated(intake, recorded_at)
        interrupted = Runs(self.database).unfinished()
        videos = {entry.video.id: entry.at(path) for path, entry in intake.videos.items()}
        due = [
            videos[video_id]
            for video_id, entry in {entry.video.id: entry for entry in intake.videos.values()}.items()
            if redo or video_id in interrupted or not is_current(entry, self.profile)
        ]
        report = self.run(due, redo, patient=True)
        failed = {failure.path for failure in report.failures}
        indexed = {video.path for video in report.indexed}
        known = tuple(
            replace(entry.at(path), complete=True) if not entry.video.complete else entry.at(path)
            for path, entry in intake.videos.items()
            if path not in indexed and not any(copy.path in failed for copy in entry.copies)
        )
        notes = (*report.notes, *self._outdated(videos))
        return IndexReport(report.indexed, known, intake.failures + report.failures, notes)

    def run(self, videos: Sequence[Video], redo: Collection[Redo] = (), *, patient: bool) -> IndexReport:
        if not videos:
            return IndexReport()
        from vidclue.library.runner import Runner

        runner = Runner(self.database, self.profile, self._workers(videos), self.priority, redo)
        return runner.run(videos, self.tell, patient=patient)

    def caption(self, report: IndexReport, detective: Detective, turn: RLock) -> None:
        """Describe every segment of the report's videos. `turn` is held for the VLM, and lent to questions."""
        videos = {video.id: video for video in report.indexed + report.known if video.has_picture}.values()
        before, total = 0.0, sum(video.duration for video in videos)
        for video in videos:

            def tell(seconds: float, video: Video = video, before: float = before) -> None:
                self.tell(Progress("captioning", video.path, before + seconds, total))
                turn.release()
                try:
                    self.priority.give_way()
                finally:
                    turn.acquire()

            with turn:
                detective.caption_all(video, tell)
            before += video.duration

    def _workers(self, videos: Sequence[Video]) -> Workers:
        if isinstance(self.workers, Cluster):
            if not find_spec("distributed"):
                raise InputError("A cluster needs Dask, which is not installed. Install vidclue's `cluster` extra.")
            from vidclue.indexing.cluster import ClusterWorkers

            return ClusterWorkers(self.profile, self.workers)
        if self.workers:
            from vidclue.indexing.processes import ProcessWorkers

            return ProcessWorkers(self.profile, self.workers)
        from vidclue.indexing.workers import ThreadWorkers

        jobs = sum(len(parts.plan(video.duration)) * (video.has_sound + video.has_picture) for video in videos)
        return ThreadWorkers(self.profile, jobs)

    def _dated(self, intake: Intake, moment: datetime) -> Intake:
        video_ids = {entry.video.id for entry in intake.videos.values()}
        if len(video_ids) > 1:
            raise InputError(f"--recorded-at is the start of one recording, not of {len(video_ids)}. Name one file.")
        for video_id in video_ids:
            self.shelf.set_recorded_at(video_id, moment, "--recorded-at")
        dated = {path: replace(e, video=replace(e.video, recorded_at=moment)) for path, e in intake.videos.items()}
        return replace(intake, videos=dated)

    def _outdated(self, videos: dict[int, Video]) -> Iterator[str]:
        wanted: dict[str, str] = {stage: stages.settings(stage, self.profile) for stage in stages.STAGES}
        outdated: dict[tuple[str, str], list[Video]] = {}
        for video_id, stage, settings in Runs(self.database).settings(videos):
            if settings != wanted[stage]:
                outdated.setdefault((stage, settings), []).append(videos[video_id])
        for (stage, settings), group in outdated.items():
            if differences := stages.differences(settings, wanted[stage]):
                yield (
                    f"{several(group)}: {stage} stays as it was indexed, with {', '.join(differences)}. "
                    f"Add `--redo {stage}` to index it with the present settings."
                )
