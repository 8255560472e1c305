"""Observe a node by looking at its picture."""

import re
from contextlib import suppress

import numpy as np

from vidclue.answering.calibration import depicted
from vidclue.answering.hunt import Observation
from vidclue.answering.inquiry import Inquiry
from vidclue.answering.phrasing import finished_clauses
from vidclue.answering.retrieval import frame_logits, passage_scores
from vidclue.engines.roles import Prompt
from vidclue.errors import MediaError
from vidclue.indexing.entities import caption_mentions
from vidclue.indexing.passages import Draft, embed
from vidclue.indexing.words import sentences
from vidclue.records import Image, Vector

VLM_SIDE = 512
CAPTION_TOKENS = 32
ABSENT_BELOW = -6.5
"""The logit below which the best frame is taken not to show what the question is about."""
CLEAR_LEAD = 2.0
"""In logits. A scene that leads every other by this much needs no caption to confirm it."""


def still(inquiry: Inquiry, frame: int, side: int = VLM_SIDE) -> Image:
    """The picture from the file, or its thumbnail when the file is gone."""
    from vidclue.media.frames import frame_at, read_image  # PyAV and OpenCV are slow to import.

    video, time = inquiry.timeline.frames.videos[frame], inquiry.instant(frame)
    key = (video.id, time, side)
    if key not in inquiry.trace.stills:
        with suppress(MediaError):
            inquiry.trace.stills[key] = frame_at(video.path, time, side)
    if key not in inquiry.trace.stills:
        thumbnail = inquiry.store.thumbnail(video.id, time)
        if thumbnail is None:
            raise MediaError(video.path, "neither the file nor a thumbnail can be read. Index it again.")
        inquiry.trace.stills[key] = read_image(thumbnail)
    return inquiry.trace.stills[key]


def caption_cost(inquiry: Inquiry, frame: int) -> float:
    known = inquiry.timeline.caption(frame) is not None
    return 0 if known else inquiry.budget.cost("look") + inquiry.budget.cost("describe", CAPTION_TOKENS)


def describe(inquiry: Inquiry, prompt: Prompt, max_tokens: int) -> str:
    """The VLM's reply, up to the end of its first sentence."""
    with inquiry.budget.spending("look", len(prompt.images)):
        pieces = inquiry.engines.vlm.generate(prompt, max_tokens)
        reply = prompt.lead + next(pieces, "")
    with inquiry.budget.timing("describe"):
        for piece in pieces:
            reply += piece
            if re.search(r"\w\w[.!?\n]\s*$", reply) and not re.search(r"\d\.$", reply):
                break
    sentence = next(iter(sentences(reply)), "")
    # A reply that the limit cut short, or that fell into a loop, keeps its finished clauses.
    return finished_clauses(re.split(r",? (\w+)(?:,? \1){2}", sentence)[0])


def caption(inquiry: Inquiry, frame: int) -> int:
    """The passage that describes a frame. A new one is kept, so that the library gets better with use."""
    timeline = inquiry.timeline
    if (known := timeline.caption(frame)) is not None:
        return known
    prompt = Prompt("Describe this image in one sentence.", images=(still(inquiry, frame),), lead="The image shows")
    text = describe(inquiry, prompt, CAPTION_TOKENS).removeprefix(prompt.lead).strip()
    draft = Draft(timeline.frames[frame].start, timeline.frames[frame].end, "visual", text[:1].upper() + text[1:])
    (passage,) = embed([draft], inquiry.engines.text)
    inquiry.store.add_captions(timeline.frames.videos[frame].id, [passage], caption_mentions(draft))
    return timeline.add_caption(timeline.frames.videos[frame], passage)


class PictureObserver:
    """Captions the best frame of a node, and weighs the caption together with the frame's own match."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        asked, rewritten, *offered = frame_logits(inquiry, [inquiry.question, *(f.scene for f in inquiry.facets)])
        self.match: Vector = np.mean([asked, rewritten, *([np.max(offered, axis=0)] if offered else [])], axis=0)
        self.confirmed: dict[int, float] = {}
        """For each frame that was observed, how well its caption fits the question."""

    def frame(self, node: int) -> int | None:
        found = [index for index in self.inquiry.timeline.frames.of(node) if np.isfinite(self.match[index])]
        return max(found, key=self.match.__getitem__, default=None)

    def strength(self, frame: int) -> float:
        """The frame's logit, raised or lowered by its caption."""
        return float(self.match[frame]) + 6 * (self.confirmed.get(frame, 0.35) - 0.35)

    def cost(self, node: int) -> float:
        frame = self.frame(node)
        return (0 if frame is None else caption_cost(self.inquiry, frame)) + self.inquiry.budget.cost("look", 2)

    def verify(self, node: int) -> Observation:
        frame = self.frame(node)
        if frame is None:
            return Observation(0, "no picture")
        inquiry = self.inquiry
        passage = caption(inquiry, frame)
        self.confirmed[frame] = max(float(passage_scores(inquiry, facet)[passage]) for facet in inquiry.facets)
        terms = inquiry.facets[0].terms
        held = inquiry.timeline.lexicon.holds(terms)[:, passage]
        missing = tuple(term for term, found in zip(terms, held, strict=True) if not found)
        return Observation(float(depicted(self.strength(frame))), inquiry.timeline.passages[passage].text, missing)

    def resolved(self, rival: float) -> bool:
        """Once one scene leads all that look unlike it, or captions have stopped changing the order."""
        best = max([int(np.argmax(self.match)), *self.confirmed], key=self.strength)
        vectors = self.inquiry.timeline.frame_vectors
        unlike = vectors @ vectors[best] < self.inquiry.settings.cut_below
        unlike[list(self.confirmed)] = False
        lead = self.strength(best) - float(self.match[unlike].max(initial=-np.inf))
        hopeless = self.strength(best) < ABSENT_BELOW - 1
        return hopeless or lead > CLEAR_LEAD or len(self.confirmed) >= max(1, self.inquiry.budget.seconds // 5)
