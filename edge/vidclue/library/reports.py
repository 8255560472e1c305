"""What the library tells its callers, beside the records that come from the videos."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeAlias

from vidclue.errors import MediaError
from vidclue.records import Citation, Gap, Utterance, Video, clock

State = Literal["present", "missing", "changed"]


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a whole call has come: in files while `checking` which are new, and then in seconds of video."""

    phase: Literal["checking", "indexing", "captioning"]
    path: Path
    done: float
    total: float


OnProgress: TypeAlias = Callable[[Progress], None]


@dataclass(frozen=True, slots=True)
class IndexReport:
    indexed: tuple[Video, ...] = ()
    known: tuple[Video, ...] = ()
    """Those that needed no work: unchanged, moved, or copies of another."""
    failures: tuple[MediaError, ...] = ()
    notes: tuple[str, ...] = ()
    """Damaged ranges, unreadable subtitles, and stages that were indexed with other settings."""


@dataclass(frozen=True, slots=True)
class Hits:
    """Moments, with notes on how times were understood and on what was not searched. Iterate it for the moments."""

    citations: tuple[Citation, ...]
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Citation]:
        return iter(self.citations)

    def __len__(self) -> int:
        return len(self.citations)

    def __getitem__(self, index: int) -> Citation:
        return self.citations[index]


@dataclass(frozen=True, slots=True)
class Transcript:
    """What is said, with notes on the ranges that it lacks. Iterate it for the utterances."""

    utterances: tuple[Utterance, ...]
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Utterance]:
        return iter(self.utterances)

    def __len__(self) -> int:
        return len(self.utterances)

    def __getitem__(self, index: int) -> Utterance:
        return self.utterances[index]


@dataclass(frozen=True, slots=True)
class Listed:
    video: Video
    state: State
    """Whether the file at `video.path` still holds the video."""


@dataclass(frozen=True, slots=True)
class VideoInfo(Listed):
    paths: tuple[Path, ...]
    """Every file that was seen with this content."""
    added_at: datetime
    recorded_from: str
    """Where `video.recorded_at` came from: `file name`, `metadata` or `--recorded-at`."""
    languages: tuple[str, ...]
    words: int
    screen_texts: int
    frames: int
    captions: int
    entities: int
    gaps: tuple[Gap, ...]
    notes: tuple[str, ...]
    settings: tuple[tuple[str, str], ...]
    """Each stage, with its settings as JSON."""


@dataclass(frozen=True, slots=True)
class Forgotten:
    videos: tuple[Video, ...]
    notes: tuple[str, ...] = ()


def several(videos: Sequence[Video]) -> str:
    """How a note names the videos that it is about."""
    return str(videos[0].path) + (f" and {len(videos) - 1} more" if len(videos) > 1 else "")


def gap_notes(path: Path, gaps: Iterable[Gap]) -> list[str]:
    ranges: dict[str, dict[str, None]] = {}
    for gap in gaps:
        ranges.setdefault(gap.cause, {})[f"{clock(gap.start)}–{clock(gap.end)}"] = None
    wording = {"damaged": "damaged or cut off", "unindexed": "not indexed yet"}
    return [f"{path}: {wording[cause]} at {', '.join(times)}." for cause, times in ranges.items()]
