"""The files that both sides work on, each made on its first use."""

import json
import shutil
import wave
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from footage import MAKERS, SAMPLE
from indexing import cut, many_clips
from picture import footage_for

from comparison.processes import VIDCLUE, run
from vidclue.evaluation.questions import Question, read_questions
from vidclue.media.frames import frame_at
from vidclue.media.recording import probe
from vidclue.records import Span

MANY_FILES = 1000


@dataclass(frozen=True, slots=True)
class Bench:
    data: Path
    work: Path
    question_count: int

    def media(self, name: str) -> Path:
        if name in MAKERS:
            # Linux counts this process's peak memory in each child's, so encoding happens elsewhere.
            with ProcessPoolExecutor(1) as pool:
                return pool.submit(footage_for, name).result().path.resolve()
        makers = {
            "clip": _short_clip,
            "clips": partial(many_clips, count=200),
            "files": _many_files,
            "folder": self._long_videos,
        }
        if name not in makers:
            return self.data / ("readings.flac" if name == "readings" else f"{name}.mp4")
        folder = self.work / "media" / name
        if not folder.exists():
            makers[name](emptied(self.work / "media" / "unfinished")).rename(folder)
        return folder

    def _long_videos(self, folder: Path) -> Path:
        for name in ("lecture", "hops", "reel"):
            shutil.copy(self.media(name), folder)
        return folder

    def length(self, name: str) -> float:
        path = self.media(name)
        return sum(probe(file).duration for file in (path.iterdir() if path.is_dir() else [path]))

    def events(self, name: str) -> dict[str, tuple[Span, ...]]:
        """When the things happen that each query describes."""
        if name in MAKERS:
            footage = footage_for(name)
            return {footage.query: footage.events}
        return {query.text: query.spans for query in read_questions(self.data / f"{name}.jsonl")}

    def questions(self, suite: str) -> list[Question]:
        every = read_questions(self.data / f"{suite}.jsonl")
        count = min(self.question_count, len(every))
        return [every[number * len(every) // count] for number in range(count)]

    def questions_file(self, suite: str) -> Path:
        lines = ({"id": one.id, "question": one.text, "options": one.options} for one in self.questions(suite))
        path = self.work / f"{suite}.jsonl"
        path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return path

    def frames(self) -> list[Path]:
        folder = emptied(self.work / "frames")
        for second in range(2, 52, 4):
            cv2.imwrite(str(folder / f"{second}.png"), frame_at(SAMPLE, second, 960)[..., ::-1])
        return sorted(folder.iterdir())

    def library(self, name: str) -> Path:
        """Where the last index of that media is kept."""
        return self.work / "libraries" / name

    @contextmanager
    def indexed(self, name: str) -> Iterator[Path]:
        """A copy of that index, since a question may leave captions that would speed up the next run."""
        run(VIDCLUE, "index", self.media(name), VIDCLUE_LIBRARY=self.library(name))
        with TemporaryDirectory(dir=self.work) as folder:
            yield shutil.copytree(self.library(name), Path(folder, "library"))


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def _short_clip(folder: Path) -> Path:
    return cut(folder / "clip.mp4", 2, 10).parent


def _many_files(folder: Path) -> Path:
    """Silences of different lengths. They are quick to index once, and an unchanged file is never opened."""
    for number in range(MANY_FILES):
        with wave.open(str(folder / f"{number}.wav"), "wb") as sound:
            sound.setparams((1, 2, 16_000, 0, "NONE", ""))
            sound.writeframes(bytes(2 * (16_000 + number)))
    return folder
