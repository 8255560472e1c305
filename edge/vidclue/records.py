"""The data that crosses folders. Times are seconds on the player's clock."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vector: TypeAlias = "NDArray[np.float32]"
"""One embedding of unit length, or a matrix with one in each row."""
Image: TypeAlias = "NDArray[np.uint8]"
"""An upright RGB picture with square pixels: height × width × 3."""

Source = Literal["speech", "screen", "visual"]
Route = Literal["direct", "retrieve", "graph"]
SOURCES: tuple[Source, ...] = ("speech", "screen", "visual")


@dataclass(frozen=True, slots=True)
class Span:
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def overlap(self, other: Span) -> float:
        """Seconds in common. Negative for spans that lie apart: minus the distance between them."""
        return min(self.end, other.end) - max(self.start, other.start)


def clock(seconds: float) -> str:
    """A time as a player shows it: 1:05, or 1:02:05."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


# What indexing finds in a recording.


@dataclass(frozen=True, slots=True)
class Utterance(Span):
    """About a sentence of speech, heard or taken from subtitles. `speaker` is a subtitle's own label."""

    text: str
    language: str = ""
    speaker: str = ""


@dataclass(frozen=True, slots=True)
class ScreenText(Span):
    """The text on screen for as long as it stays the same, in reading order.

    Each block (a title, a paragraph, a bullet) is one line, with its wrapped rows joined by spaces.
    """

    text: str


@dataclass(frozen=True, slots=True)
class Frame(Span):
    """The picture at `time`, which stands for the whole span. A video's frames tile its length."""

    time: float
    vector: Vector = field(repr=False, compare=False)
    change: float = 0.0
    """The share of the picture, from 0 to 1, that differs from the frame before."""
    cut: bool = False
    """Whether a new shot begins at `start`."""
    thumbnail: bytes = field(default=b"", repr=False)
    """A small JPEG. Left empty in records read back from the store, which hands thumbnails out one at a time."""


@dataclass(frozen=True, slots=True)
class Gap(Span):
    """A range in which one source was not examined."""

    source: Source
    cause: Literal["damaged", "unindexed"]


@dataclass(frozen=True, slots=True)
class Findings:
    """What one stage found in one part of a recording, or all of them in the whole of it."""

    utterances: tuple[Utterance, ...] = ()
    screen_texts: tuple[ScreenText, ...] = ()
    frames: tuple[Frame, ...] = ()
    gaps: tuple[Gap, ...] = ()
    notes: tuple[str, ...] = ()
    """What the user should be told, such as a subtitle file that could not be read."""


# What is derived from the findings.


@dataclass(frozen=True, slots=True)
class Passage(Span):
    """The unit of text search: a few sentences of speech or of screen text, or a caption (source `visual`)."""

    source: Source
    text: str
    vector: Vector = field(repr=False, compare=False)
    heading: str = ""
    """The title on screen at the time. It is searched with the text, but never quoted as part of it."""


@dataclass(frozen=True, slots=True)
class Segment(Span):
    """A node of the affinity graph. A video's segments tile its length; those of one scene share its number."""

    scene: int


@dataclass(frozen=True, slots=True)
class Mention(Span):
    """One appearance of an entity. All spellings of a name share its `key`; `name` is the best of them."""

    key: str
    name: str
    kind: str
    source: Source


@dataclass(frozen=True, slots=True)
class Relation(Span):
    """A link between two entities, given by their keys."""

    subject: str
    predicate: str
    object: str
    kind: str


@dataclass(frozen=True, slots=True)
class Structure:
    passages: tuple[Passage, ...] = ()
    segments: tuple[Segment, ...] = ()
    mentions: tuple[Mention, ...] = ()
    relations: tuple[Relation, ...] = ()


# What the library holds.


@dataclass(frozen=True, slots=True)
class Video:
    id: int
    path: Path
    duration: float
    has_picture: bool
    has_sound: bool
    recorded_at: datetime | None = None
    frame_rate: str = ""
    """As a fraction, such as `24000/1001`."""
    complete: bool = True
    """False while some part of it is still to be indexed."""


@dataclass(frozen=True, slots=True)
class Window(Span):
    """The range of one video that a question is about."""

    video: Video


Scope: TypeAlias = "tuple[Window, ...]"


@dataclass(frozen=True, slots=True)
class Match(Span):
    """A passage or a frame that the store found, with its BM25 score or its cosine. A frame has no text."""

    video_id: int
    source: Source
    score: float
    text: str = ""
    heading: str = ""


# What users get back.


@dataclass(frozen=True, slots=True)
class Citation(Span):
    """A moment that shows something: the evidence for an answer, or a search hit."""

    video: Video
    source: Source
    text: str
    score: float
    missing: bool = False
    """Whether the file is gone, so that only its stored text and thumbnails remain."""

    @property
    def recorded_at(self) -> datetime | None:
        """When this moment itself was recorded."""
        began = self.video.recorded_at
        return began and began + timedelta(seconds=self.start)


@dataclass(frozen=True, slots=True)
class Step:
    """One thing done for a question, reported as it happens.

    A `token` step is the next piece of a draft, which the `answer` step replaces.
    """

    kind: Literal["route", "facet", "observe", "escalate", "answer", "token"]
    text: str
    window: Window | None = None
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Belief(Window):
    """How likely a segment is to hold the answer, from 0 to 1, and whether it was looked at."""

    value: float
    visited: bool


@dataclass(frozen=True, slots=True)
class Answer:
    question: str
    """The question as understood, with a follow-up's references filled in."""
    text: str | None
    """None when the video does not say."""
    route: Route
    seconds: float
    citations: tuple[Citation, ...] = ()
    closest: tuple[Citation, ...] = ()
    """The nearest quotes, when there is no answer."""
    notes: tuple[str, ...] = ()
    """How a time was understood, what was not examined, and whether the budget ran out."""
    steps: tuple[Step, ...] = ()
    belief: tuple[Belief, ...] = ()
    spent: tuple[tuple[str, float], ...] = ()
    """Seconds by action."""


@dataclass(frozen=True, slots=True)
class Chapter(Span):
    title: str
    summary: str
