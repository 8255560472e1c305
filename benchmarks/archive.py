"""A large library, made from the index records of a few real recordings, with known moments planted in it.

Each video is a stretch of one recording, looped to length. Its names are replaced by ones of its own and its vectors
are moved, so that no two are alike. It enters the library through the same writes as an indexed file.
"""

import itertools
import re
import time
import zlib
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vidclue.engines import Engines
from vidclue.indexing import parts, stages
from vidclue.library import files
from vidclue.records import Findings, Frame, Passage, Span, Structure, Utterance, Video
from vidclue.store.contents import Store
from vidclue.store.database import Database
from vidclue.store.runs import Runs
from vidclue.store.shelf import Copy, Shelf, Sighting
from vidclue.store.writer import Edition, Writer

VIDEO_SECONDS = 1800.0
DRIFT = 0.3
"""The length of the random step added to each unit vector, which leaves it at a cosine of 0.96 to the original."""

# What is said, a query in other words, and a question whose answer is {answer}.
FACTS = (
    (
        "The spare key to the {thing} is kept by {answer}.",
        "who has the {thing} key",
        "Who keeps the key to the {thing}?",
    ),
    ("{answer} will repair the {thing} next week.", "fixing the {thing}", "Who will repair the {thing}?"),
    ("We bought the {thing} from {answer} last spring.", "who sold us the {thing}", "Who did we buy the {thing} from?"),
    ("A fire in the {thing} was put out by {answer}.", "{thing} on fire", "Who put out the fire in the {thing}?"),
)
THINGS = [
    "greenhouse",
    "boat shed",
    "forklift",
    "cold store",
    "print shop",
    "bell tower",
    "food truck",
    "pump house",
    "ski lift",
    "sauna",
    "horse trailer",
    "bakery",
    "lighthouse",
    "tractor",
    "darkroom",
    "windmill",
    "ferry",
    "kiln",
    "ticket booth",
    "beehive",
]
SIGHTS = (
    (11.0, "a rocket on its launch pad"),
    (28.0, "an astronaut in an orange suit"),
    (35.0, "coffee on a red saucer"),
    (42.0, "a cat"),
)
"""Times in the sample video, with what they show."""
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "er", "ol")]


@dataclass(frozen=True)
class Seed:
    duration: float
    findings: Findings
    structure: Structure


@dataclass(frozen=True)
class Planted:
    video_id: int
    time: float
    query: str
    question: str = ""
    answer: str = ""


def read_seed(folder: Path, video: Video) -> Seed:
    with closing(Database(folder)) as database:
        store = Store(database)
        findings, structure = store.findings(video.id), store.structure(video.id)
        frames = tuple(replace(f, thumbnail=store.thumbnail(video.id, f.start) or b"") for f in findings.frames)
    return Seed(
        video.duration,
        replace(findings, frames=frames),
        replace(
            structure,
            passages=tuple(passage for passage in structure.passages if passage.source != "visual"),
            mentions=tuple(mention for mention in structure.mentions if mention.source != "visual"),
        ),
    )


class Archive:
    def __init__(self, folder: Path, seeds: list[Seed], sample: Seed, engines: Engines) -> None:
        self.database = Database(folder / "library")
        self.planted: list[Planted] = []
        self.videos = 0
        self._files, self._seeds, self._sample, self._engines = folder / "videos", seeds, sample, engines
        self._facts = itertools.product(THINGS, FACTS)
        self._sights = iter(SIGHTS)
        self._files.mkdir(exist_ok=True)

    def add(self, *, plant: bool, seconds: float = VIDEO_SECONDS) -> float:
        """Add one video, and return the seconds that the library's writes took."""
        number, self.videos = self.videos, self.videos + 1
        random = np.random.default_rng(number)
        findings, structure = _varied(self._seeds[number % len(self._seeds)], seconds, random)
        planted = []
        if plant:
            findings, structure, planted = self._plant(findings, structure, random)
        began = time.perf_counter()
        video_id = self._write(number, seconds, findings, structure)
        self.planted += [replace(moment, video_id=video_id) for moment in planted]
        return time.perf_counter() - began

    def _plant(self, findings: Findings, structure: Structure, random) -> tuple[Findings, Structure, list[Planted]]:
        thing, fact = next(self._facts)
        answer, at = f"{_name(random)} {_name(random)}", float(random.integers(60, structure.segments[-1].end - 60))
        said, query, question = (text.format(thing=thing, answer=answer) for text in fact)
        planted = [Planted(0, at + 2, query, question, answer)]
        # Like any sentence, it shares its passage with other talk.
        talk = [
            passage.text for seed in self._seeds for passage in seed.structure.passages if passage.source == "speech"
        ]
        text = f"{said} {' '.join(talk[random.integers(len(talk))].split()[:20])}"
        passage = Passage(at, at + 10, "speech", text, self._engines.text.embed_passages([text])[0])
        structure = replace(structure, passages=(*structure.passages, passage))
        frames = list(findings.frames)
        if frames and (sight := next(self._sights, None)):
            shown = next(frame for frame in self._sample.findings.frames if frame.end > sight[0])
            row = random.integers(len(frames))
            frames[row] = replace(frames[row], vector=shown.vector, thumbnail=shown.thumbnail, cut=True)
            planted.append(Planted(0, frames[row].start + 0.1, sight[1]))
        utterances = (*findings.utterances, Utterance(at, at + 10, text, "en"))
        return parts.join([replace(findings, utterances=utterances, frames=tuple(frames))]), structure, planted

    def _write(self, number: int, seconds: float, findings: Findings, structure: Structure) -> int:
        # Every question checks each file, so there has to be one.
        path = self._files / f"{number:04}.mp4"
        path.write_text(str(number))
        copy = Copy(path, files.stamp(path), "", files.mount_of(path))
        video = Video(0, path, seconds, bool(findings.frames), True)
        (video_id,) = Shelf(self.database).add([Sighting(copy, files.content_key(path), video, "", None)])
        profile, writer = self._engines.profile, Writer(self.database)
        found = {"speech": Findings(findings.utterances), "picture": replace(findings, utterances=())}
        runs = {
            stage: Runs(self.database).begin(video_id, stage, stages.settings(stage, profile), "") for stage in found
        }
        writer.add_part(runs["picture"], Span(0, seconds), found["picture"])
        served, settings = tuple((runs[stage], found[stage]) for stage in found), stages.settings("structure", profile)
        writer.publish(
            Edition(video_id, served, structure, settings, profile.models.image_text, profile.models.text, True)
        )
        return video_id


def _name(random) -> str:
    return "".join(_SYLLABLES[i] for i in random.integers(len(_SYLLABLES), size=3)).capitalize()


def _varied(seed: Seed, seconds: float, random) -> tuple[Findings, Structure]:
    offset = random.uniform(0, seed.duration)
    # One name in ten stays, so that some entities are found all over the library.
    names = {m.name: m.key for m in seed.structure.mentions if m.name[0].isupper() and zlib.crc32(m.key.encode()) % 10}
    new_names = {name: _name(random) for name in names}
    new_keys = {key: new_names[name].lower() for name, key in names.items()}

    def reworded(text: str) -> str:
        return re.sub(r"[A-Z]\w+(?: [A-Z]\w+)*", lambda found: new_names.get(found[0], found[0]), text)

    rewrite = {"text": reworded, "heading": reworded, "name": reworded}
    rewrite |= dict.fromkeys(("key", "subject", "object"), lambda key: new_keys.get(key, key))
    rewrite["vector"] = lambda vector: _drifted(vector, random)

    def looped(records):
        varied = []
        for shift in np.arange(-offset, seconds, seed.duration).tolist():
            for record in records:
                start, end = max(0.0, record.start + shift), min(seconds, record.end + shift)
                if start < end:
                    changes = {
                        name: change(getattr(record, name)) for name, change in rewrite.items() if hasattr(record, name)
                    }
                    moment = {"time": start} if isinstance(record, Frame) else {}
                    varied.append(replace(record, start=round(start, 2), end=round(end, 2), **changes, **moment))
        return tuple(varied)

    findings, structure = seed.findings, seed.structure
    return (
        Findings(*map(looped, (findings.utterances, findings.screen_texts, findings.frames))),
        Structure(*map(looped, (structure.passages, structure.segments, structure.mentions, structure.relations))),
    )


def _drifted(vector, random):
    step = random.random(len(vector), np.float32) - 0.5
    moved = vector + step * (DRIFT / np.linalg.norm(step))
    return moved / np.linalg.norm(moved)
