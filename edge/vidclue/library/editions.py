"""Putting a video's finished parts together into the index that questions see."""

from collections.abc import Sequence

from vidclue.engines import Engines
from vidclue.indexing import parts, stages
from vidclue.indexing.jobs import StructureJob
from vidclue.profile import Profile
from vidclue.records import Structure
from vidclue.store.contents import Store
from vidclue.store.database import Database
from vidclue.store.runs import STAGE_SOURCES, Run, Runs
from vidclue.store.shelf import Entry
from vidclue.store.writer import Edition, Writer


class Draft:
    """The parts that `runs` have so far, with what the video's other stages found before. It lacks only structure."""

    def __init__(self, database: Database, profile: Profile, entry: Entry, runs: Sequence[Run]) -> None:
        self._writer, self._profile, self._entry = Writer(database), profile, entry
        store, video = Store(database), entry.video
        self._found = []
        for run in runs:
            missing = [span for span in parts.plan(video.duration) if span not in run.parts]
            found = parts.join([*self._writer.parts(run), parts.unindexed(missing, STAGE_SOURCES[run.stage])])
            self._found.append((run, found))
        kept = store.findings(video.id, STAGE_SOURCES.keys() - {run.stage for run in runs})
        captions = store.captions(video.id) if entry.text_encoder != profile.models.text else []
        self.job = StructureJob(video.duration, parts.join([kept, *(f for _, f in self._found)]), tuple(captions))

    def publish(self, structure: Structure, *, complete: bool) -> None:
        encoders = [stages.image_encoder(run.settings) for run, _ in self._found if run.stage == "picture"]
        self._writer.publish(
            Edition(
                video_id=self._entry.video.id,
                runs=tuple(self._found),
                structure=structure,
                structure_settings=stages.settings("structure", self._profile),
                image_encoder=encoders[0] if encoders else self._entry.image_encoder,
                text_encoder=self._profile.models.text,
                complete=complete,
            )
        )


def preview(database: Database, engines: Engines, entry: Entry, *, growth: float) -> bool:
    """Let a video that was never finished answer from its parts, if they have grown by that factor since last time.

    Questions do this, and not the indexer, so that indexing pays nothing for it unless somebody asks.
    """
    every_run = Runs(database).of(entry.video.id)
    runs = list({run.stage: run for run in every_run}.values())
    done, served = sum(len(run.parts) for run in runs), sum(run.served_parts for run in runs)
    if any(run.finished for run in every_run) or done <= served * growth:
        return False
    draft = Draft(database, engines.profile, entry, runs)
    draft.publish(draft.job.run(engines, lambda _: None), complete=False)
    return True
