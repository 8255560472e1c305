"""The units of indexing. Each depends only on its fields and the profile, so any thread or machine can run it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeAlias, TypeVar

from vidclue.engines import Engines
from vidclue.indexing.stages import Stage
from vidclue.media.recording import Recording
from vidclue.records import Findings, Passage, Span, Structure

Advance: TypeAlias = Callable[[float], None]
"""Told how many more seconds of a job's span are done. It may wait, or raise to cancel the job."""
Result = TypeVar("Result", covariant=True)


class Job(Protocol[Result]):
    def run(self, engines: Engines, advance: Advance) -> Result: ...


@dataclass(frozen=True, slots=True)
class PartJob:
    """One stage, on one part of a recording."""

    recording: Recording
    stage: Stage
    span: Span

    def run(self, engines: Engines, advance: Advance) -> Findings:
        # Imported here, so that a recording without a picture does not pay for that stage's libraries.
        if self.stage == "speech":
            from vidclue.indexing.speech import listen

            return listen(self.recording, self.span, engines, engines.profile, advance)
        from vidclue.indexing.picture import watch

        return watch(self.recording, self.span, engines, engines.profile, advance)


@dataclass(frozen=True, slots=True)
class StructureJob:
    """Derive a video's structure from its findings. `captions` are those whose vectors have to be made again."""

    duration: float
    # Without repr, so that what was said stays out of a cluster's logs.
    findings: Findings = field(repr=False)
    captions: tuple[Passage, ...] = field(default=(), repr=False)

    def run(self, engines: Engines, advance: Advance) -> Structure:
        from vidclue.indexing.structure import structure

        advance(0.0)
        derived = structure(self.duration, self.findings, engines, engines.profile)
        if not self.captions:
            return derived
        vectors = engines.text.embed_passages([caption.text for caption in self.captions])
        captions = (replace(caption, vector=vector) for caption, vector in zip(self.captions, vectors, strict=True))
        return replace(derived, passages=(*derived.passages, *captions))
