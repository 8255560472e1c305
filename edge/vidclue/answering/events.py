"""Find every time that something is shown or said."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidclue.answering.calibration import depicted
from vidclue.answering.facets import verbatim
from vidclue.answering.inquiry import Inquiry
from vidclue.answering.lexicon import terms
from vidclue.answering.retrieval import frame_logits, passage_scores
from vidclue.indexing.words import words
from vidclue.records import Citation, Step, Vector, Window

SHOWN_ABOVE = -5.5
"""The logit below which nothing counts as shown."""
OFFERED_ABOVE = -9.0
"""The same for an option, which is given as something that is there."""
PEAK_DROP, EDGE_DROP = 3.0, 5.5
"""In logits below the best frame: how high an occurrence must peak, and how low it may sink before it ends."""
SUPPORT_SECONDS = 20.0
INTERRUPTION_SECONDS = 2.0
TOLD_ABOVE = 0.5


@dataclass(frozen=True, slots=True)
class Occurrence(Window):
    citation: Citation
    support: float
    """A logit. For a picture it pools the frames nearby, since a lone frame may match by chance."""

    @property
    def order(self) -> tuple[float, int, float]:
        """By the time of recording, where it is known."""
        recorded = self.video.recorded_at
        return (recorded.timestamp() if recorded else 0, self.video.id, self.start)


def runs(inquiry: Inquiry, logits: Vector, floor: float = SHOWN_ABOVE) -> list[Occurrence]:
    """The stretches of frames whose logits stand out."""
    frames, best = inquiry.timeline.frames, float(logits.max(initial=-np.inf))
    if best < floor:
        return []
    edge = max(best - EDGE_DROP, (best + float(np.median(logits[np.isfinite(logits)]))) / 2 - 0.5)
    groups: list[list[int]] = []
    for index in map(int, np.flatnonzero(logits > edge)):
        last = groups[-1][-1] if groups else None
        same = last is not None and frames.videos[last] is frames.videos[index]
        if same and frames[index].start - frames[groups[-1][-1]].end <= INTERRUPTION_SECONDS:
            groups[-1].append(index)
        else:
            groups.append([index])
    peaks = [(max(group, key=logits.__getitem__), group) for group in groups]
    return [
        Occurrence(
            frames[group[0]].start,
            frames[group[-1]].end,
            frames.videos[peak],
            inquiry.cite_frame(peak, float(depicted(logits[peak]))),
            _pooled(inquiry, logits, peak),
        )
        for peak, group in peaks
        if logits[peak] >= max(floor, best - PEAK_DROP)
    ]


def _pooled(inquiry: Inquiry, logits: Vector, peak: int) -> float:
    at = inquiry.timeline.frames.window(peak)
    near = inquiry.timeline.frames.within((Window(at.start - SUPPORT_SECONDS, at.end + SUPPORT_SECONDS, at.video),))
    return float(np.logaddexp.reduce(logits[near]))


def told(inquiry: Inquiry, event: str) -> list[Occurrence]:
    """The passages that hold all of an event's words or, failing any, the few that come near its meaning."""
    facet, passages = verbatim(event), inquiry.timeline.passages
    scores = passage_scores(inquiry, facet) * [passage.source != "visual" for passage in passages.items]
    held = map(int, np.flatnonzero((inquiry.timeline.lexicon.share(facet.terms) > 0.99) & (scores > 0)))
    # A heading lends its words to all that is under it, but only the title itself is an occurrence of them.
    exact = [index for index in held if not set(facet.terms).isdisjoint(terms(passages[index].text))]
    near = np.flatnonzero(scores >= max(TOLD_ABOVE, 0.9 * scores.max(initial=0)))
    weights = {index: max(float(scores[index]), 0.8 if exact else 0) for index in exact or map(int, near)}
    return [
        Occurrence(passages[i].start, passages[i].end, passages.videos[i], inquiry.cite_passage(i, weight), 10 * weight)
        for i, weight in weights.items()
    ]


def utterances(inquiry: Inquiry, phrase: str) -> list[Occurrence]:
    """One occurrence each time that the very words are spoken."""
    wanted = terms(phrase) or words(phrase)
    found = []
    for window in inquiry.scope:
        for said in inquiry.timeline.records[window.video.id].findings.utterances:
            if window.overlap(said) >= 0:
                heard = terms(said.text) if terms(phrase) else words(said.text)
                times = sum(heard[at : at + len(wanted)] == wanted for at in range(len(heard)))
                citation = Citation(said.start, said.end, window.video, "speech", said.text, 1)
                found += [Occurrence(said.start, said.end, window.video, citation, 0)] * times
    return found


def locate(inquiry: Inquiry, events: Sequence[str], spoken: bool, floor: float = SHOWN_ABOVE) -> list[list[Occurrence]]:
    """The occurrences of each event in time order: in the picture, or in text if it is `spoken` or not seen."""
    logits = None if spoken else frame_logits(inquiry, events)
    found = []
    for place, event in enumerate(events):
        seen = [] if logits is None else runs(inquiry, logits[place], floor)
        said = told(inquiry, event)
        # Asked about the picture, a passing mention of the same thing is only a last resort.
        chosen = seen if seen and (strongest(seen).citation.score > 0.6 or not said) else said
        found.append(sorted(chosen, key=lambda occurrence: occurrence.order))
        best = strongest(chosen) if chosen else None
        inquiry.trace.report(Step("observe", event, best, best.citation.score if best else 0))
    return found


def strongest(occurrences: Sequence[Occurrence]) -> Occurrence:
    return max(occurrences, key=lambda occurrence: occurrence.support)
