"""One question while it is being answered: what it may look at, what it may spend, and what it has done."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vidclue.answering.budget import Budget
from vidclue.answering.facets import Facet
from vidclue.answering.router import Intent
from vidclue.answering.timeline import Timeline
from vidclue.engines import Engines
from vidclue.profile.method import MethodSettings
from vidclue.records import Citation, Image, Route, Scope, Step, Vector
from vidclue.store.contents import Store

MAYBE_SEEN = 0.35
CITED_SECONDS = 15.0
"""A picture or a slide that stands for longer is cited for this long."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """An answer and its evidence, best first. Without an answer, the evidence is what came closest."""

    text: str | None = None
    evidence: tuple[Citation, ...] = ()

    def __bool__(self) -> bool:
        return self.text is not None


@dataclass
class Trace:
    route: Route
    fixed: bool = False
    """Whether the user chose the route, so that it may not escalate."""
    on_step: Callable[[Step], None] | None = None
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    belief: Vector | None = None
    visited: set[int] = field(default_factory=set)
    streamed: str = ""
    text_vectors: dict[str, Vector] = field(default_factory=dict)
    scene_vectors: dict[str, Vector] = field(default_factory=dict)
    stills: dict[tuple[int, float, int], Image] = field(default_factory=dict)

    def report(self, step: Step) -> None:
        if step.kind == "token":
            self.streamed += step.text
        else:
            self.steps.append(step)
        if self.on_step:
            self.on_step(step)

    def escalate(self, route: Route, why: str) -> None:
        self.route = route
        self.report(Step("escalate", f"{route}: {why}"))


@dataclass(frozen=True)
class Inquiry:
    question: str
    options: tuple[str, ...]
    intent: Intent
    facets: Sequence[Facet]
    scope: Scope
    timeline: Timeline
    budget: Budget
    trace: Trace
    engines: Engines
    store: Store
    settings: MethodSettings

    @property
    def may_be_seen(self) -> bool:
        """Whether to try the picture when the text has no answer. Options leave the VLM less room to invent one."""
        return bool(self.options) or self.intent.sight > MAYBE_SEEN

    @property
    def open_passages(self) -> NDArray[np.bool_]:
        return self.timeline.passages.within(self.scope) & self.settings.text

    @property
    def open_frames(self) -> NDArray[np.bool_]:
        return self.timeline.frames.within(self.scope)

    def embed_statements(self, texts: Sequence[str]) -> Vector:
        return self._embed(texts, self.trace.text_vectors, lambda new: self.engines.text.embed_queries(new))

    def embed_scenes(self, texts: Sequence[str]) -> Vector:
        new = len(set(texts) - self.trace.scene_vectors.keys())
        with self.budget.spending("embed", new):
            return self._embed(texts, self.trace.scene_vectors, lambda new: self.engines.image_text.embed_texts(new))

    def _embed(self, texts: Sequence[str], known: dict[str, Vector], embed: Callable[[list[str]], Vector]) -> Vector:
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, embed(new), strict=True))
        return np.array([known[text] for text in texts])

    def cite_passage(self, index: int, score: float) -> Citation:
        passage, video = self.timeline.passages[index], self.timeline.passages.videos[index]
        start, end = passage.start, passage.end
        if passage.source != "speech":
            start = max([start, *(w.start for w in self.scope if w.video.id == video.id and w.overlap(passage) >= 0)])
            end = min(end, start + CITED_SECONDS)
        return Citation(start, end, video, passage.source, passage.text, score)

    def cite_frame(self, index: int, score: float) -> Citation:
        """Around the frame, or around the instant that was asked about."""
        frame, video = self.timeline.frames[index], self.timeline.frames.videos[index]
        caption = self.timeline.caption(index)
        start = max(frame.start, self.instant(index) - CITED_SECONDS / 2)
        text = "" if caption is None else self.timeline.passages[caption].text
        return Citation(start, min(frame.end, start + CITED_SECONDS), video, "visual", text, score)

    def instant(self, index: int) -> float:
        """When to look for a frame's picture: at its own time, or as near to that as the scope allows."""
        frame, video = self.timeline.frames[index], self.timeline.frames.videos[index]
        windows = [w for w in self.scope if w.video.id == video.id and w.overlap(frame) >= 0]
        return min(max(frame.time, windows[0].start), windows[0].end) if windows else frame.time
