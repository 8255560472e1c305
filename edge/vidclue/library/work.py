"""The indexing of one video: what is left to do, and committing each result."""

from collections import deque
from collections.abc import Collection

from vidclue.indexing import parts, stages
from vidclue.indexing.jobs import PartJob, StructureJob
from vidclue.indexing.stages import Redo, Stage
from vidclue.library import files
from vidclue.library.editions import Draft
from vidclue.library.intake import is_current, still_changing
from vidclue.library.reports import gap_notes
from vidclue.media.recording import probe
from vidclue.profile import Profile
from vidclue.records import Findings, Structure
from vidclue.store.database import Database
from vidclue.store.runs import Run, Runs
from vidclue.store.shelf import Copy, Entry
from vidclue.store.writer import Writer


class Work:
    """Made by the holder of the video's claim. Ask it for jobs, and hand it their results, until it is `finished`."""

    def __init__(self, database: Database, profile: Profile, entry: Entry, redo: Collection[Redo]) -> None:
        self.entry = entry
        self.notes: list[str] = []
        self._database, self._profile, self._redo = database, profile, redo
        self._copy = _best_copy(entry)
        self._runs = Runs(database)
        self._draft: Draft | None = None
        recording = probe(self._copy.path)
        earlier = self._runs.of(entry.video.id)
        # A video without sound may still have subtitles, or have had some that are now gone.
        has_words = recording.has_sound or recording.subtitle_streams or entry.subtitles_key
        wanted: dict[Stage, object] = {"speech": has_words, "picture": recording.has_picture}
        self._open = {
            stage: run
            for stage, present in wanted.items()
            if (present or any(run.stage == stage for run in earlier))
            and (run := self._run_for(stage, [run for run in earlier if run.stage == stage]))
        }
        spans = parts.plan(entry.video.duration)
        self._waiting = deque(
            PartJob(recording, stage, span)
            for span in spans
            for stage, run in self._open.items()
            if span not in run.parts
        )
        self.parts_left = len(self._waiting)
        self.seconds_left = sum(self.share(job.span.seconds) for job in self._waiting)
        self.finished = not self._open and "structure" not in redo and is_current(entry, profile)

    def share(self, seconds: float) -> float:
        """What that much of one stage counts for, in seconds of the video."""
        return seconds / len(self._open)

    def next_job(self) -> PartJob | StructureJob | None:
        """None while it waits for results."""
        if self._waiting:
            return self._waiting.popleft()
        if self.parts_left or self._draft or self.finished:
            return None
        ids = {run.id for run in self._open.values()}
        runs = [run for run in self._runs.of(self.entry.video.id) if run.id in ids]
        self._draft = Draft(self._database, self._profile, self.entry, runs)
        return self._draft.job

    def commit_part(self, job: PartJob, findings: Findings) -> None:
        if files.was_written(self._copy.path, self._copy.stamp):
            raise still_changing(self._copy.path)
        Writer(self._database).add_part(self._open[job.stage], job.span, findings)
        self.parts_left -= 1
        self.seconds_left -= self.share(job.span.seconds)

    def commit_structure(self, job: StructureJob, structure: Structure) -> None:
        assert self._draft is not None
        self._draft.publish(structure, complete=True)
        path, findings = self._copy.path, job.findings
        named = [note if path.stem in note else f"{path}: {note}" for note in findings.notes]
        self.notes = named + gap_notes(path, findings.gaps)
        self.finished = True

    def _run_for(self, stage: Stage, earlier: list[Run]) -> Run | None:
        """The run to resume or to begin, or None when the stage stands as it is."""
        settings = stages.settings(stage, self._profile)
        subtitles = self.entry.subtitles_key if stage == "speech" else ""
        last = earlier[-1] if earlier else None
        if last and not last.finished and (last.settings, last.subtitles_key) == (settings, subtitles):
            return last
        stands = any(run.finished and run.subtitles_key == subtitles for run in earlier)
        comparable = stage == "speech" or self.entry.image_encoder == self._profile.models.image_text
        if stands and comparable and stage not in self._redo:
            return None
        return self._runs.begin(self.entry.video.id, stage, settings, subtitles)


def _best_copy(entry: Entry) -> Copy:
    """One that is as it was seen, with subtitles beside it if any has them."""
    intact = [copy for copy in entry.copies if not files.was_written(copy.path, copy.stamp)]
    if not intact:
        raise still_changing(entry.video.path)
    return max(intact, key=lambda copy: bool(copy.sidecar_stamp))
