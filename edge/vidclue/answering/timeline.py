"""The records of a few videos, laid end to end in memory as the nodes of one graph."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from vidclue.answering.knowledge import Knowledge
from vidclue.answering.lexicon import Lexicon
from vidclue.diffusion.graph import Graph, normalise, sparsify
from vidclue.indexing.passages import titled
from vidclue.profile.method import MethodSettings
from vidclue.records import Findings, Frame, Passage, Scope, Segment, Span, Structure, Vector, Video, Window

T = TypeVar("T", bound=Span)
APART = 1e4
"""Seconds put between two videos, so that time alone never links them."""


@dataclass(frozen=True, slots=True)
class Records:
    video: Video
    findings: Findings
    structure: Structure


class Track(Generic[T]):
    """Records of one kind, with the video, the node and the times of each in arrays."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self.videos: list[Video] = []
        self.nodes = np.zeros(0, np.intp)
        self._places = np.zeros((0, 3))

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> T:
        return self.items[index]

    def extend(self, video: Video, items: Sequence[T], nodes: Sequence[int]) -> None:
        self.items += items
        self.videos += [video] * len(items)
        self.nodes = np.concatenate([self.nodes, np.array(nodes, np.intp)])
        places = np.array([(video.id, item.start, item.end) for item in items]).reshape(-1, 3)
        self._places = np.concatenate([self._places, places])

    def window(self, index: int) -> Window:
        return Window(self.items[index].start, self.items[index].end, self.videos[index])

    def within(self, scope: Scope) -> NDArray[np.bool_]:
        """Which records a scope reaches. A window without length reaches those that stand at that instant."""
        ids, starts, ends = self._places.T
        inside = np.zeros(len(self), bool)
        for window in scope:
            begun = starts < window.end if window.seconds else starts <= window.end
            inside |= (ids == window.video.id) & begun & (ends > window.start)
        return inside

    def of(self, node: int) -> list[int]:
        return [int(index) for index in np.flatnonzero(self.nodes == node)]


class Timeline:
    def __init__(self, records: Sequence[Records], settings: MethodSettings) -> None:
        self.records = {one.video.id: one for one in records}
        self.segments: Track[Segment] = Track()
        self.passages: Track[Passage] = Track()
        self.frames: Track[Frame] = Track()
        self._settings = settings
        self._first_node: dict[int, int] = {}
        for one in records:
            video, first = one.video, len(self.segments)
            self._first_node[video.id] = first
            segments, passages, frames = one.structure.segments, one.structure.passages, one.findings.frames
            if segments:
                self.segments.extend(video, segments, range(first, first + len(segments)))
                self.passages.extend(video, passages, [self.node(video, passage) for passage in passages])
                self.frames.extend(video, frames, [self.node(video, frame) for frame in frames])
        self.passage_vectors = _stack([passage.vector for passage in self.passages.items])
        self.lexicon = Lexicon(titled(passage.heading, passage.text) for passage in self.passages.items)

    def node(self, video: Video, span: Span) -> int:
        """The segment that a record belongs to: for one that lasts long, where it begins."""
        time = min(span.middle, span.start + 5)
        segments = self.records[video.id].structure.segments
        return self._first_node[video.id] + max(0, bisect_right(segments, time, key=lambda s: s.start) - 1)

    def add_caption(self, video: Video, caption: Passage) -> int:
        self.passages.extend(video, [caption], [self.node(video, caption)])
        self.passage_vectors = _stack([*self.passage_vectors, caption.vector])
        self.lexicon.add(caption.text)
        return len(self.passages) - 1

    def caption(self, frame: int) -> int | None:
        """The passage that describes a frame, if it has been captioned."""
        start = self.frames[frame].start
        near = self.passages.of(int(self.frames.nodes[frame]))
        return next((i for i in near if self.passages[i].source == "visual" and self.passages[i].start == start), None)

    @cached_property
    def frame_vectors(self) -> Vector:
        return _stack([frame.vector for frame in self.frames.items])

    @cached_property
    def node_vectors(self) -> Vector:
        """Picture and text side by side, since a slide talk looks the same for minutes."""
        share, count = self._settings.text_affinity if self._settings.text else 0, len(self.segments)
        pictures = _means(self.frame_vectors, self.frames.nodes, count)
        texts = _means(self.passage_vectors, self.passages.nodes, count)
        for node in range(1, count):
            if not pictures[node].any() and self.segments.videos[node] is self.segments.videos[node - 1]:
                pictures[node] = pictures[node - 1]  # Nothing changed, so no frame was kept.
        return _unit(np.hstack([(1 - share) ** 0.5 * pictures, share**0.5 * texts]))

    @cached_property
    def graph(self) -> Graph:
        lengths = [one.video.duration + APART for one in self.records.values()]
        offsets = dict(zip(self.records, np.cumsum([0, *lengths]), strict=False))
        placed = zip(self.segments.items, self.segments.videos, strict=True)
        times = np.array([offsets[video.id] + segment.middle for segment, video in placed])
        settings = self._settings
        return normalise(sparsify(self.node_vectors, times, settings.alpha, settings.tau, settings.top_k))

    @cached_property
    def knowledge(self) -> Knowledge:
        return Knowledge(self)

    def best_by_node(self, track: Track[T], scores: Vector) -> Vector:
        best = np.zeros(len(self.segments), np.float32)
        np.maximum.at(best, track.nodes, scores)
        return best


def _stack(vectors: Sequence[Vector]) -> Vector:
    return np.array(vectors, np.float32) if vectors else np.zeros((0, 0), np.float32)


def _unit(rows: Vector) -> Vector:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9), np.float32)


def _means(vectors: Vector, nodes: NDArray[np.intp], count: int) -> Vector:
    sums = np.zeros((count, vectors.shape[1]), np.float32)
    np.add.at(sums, nodes, vectors)
    return _unit(sums)
