"""Cut a recording into chapters that cover its whole length."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidclue.answering.inquiry import Inquiry
from vidclue.answering.lexicon import terms
from vidclue.answering.looking import caption, caption_cost
from vidclue.indexing.words import keywords, sentences, words
from vidclue.records import Chapter, Citation, Vector

MOST_CHAPTERS = 24
TITLE_WORDS = 4


@dataclass(frozen=True, slots=True)
class Outline:
    chapter: Chapter
    citation: Citation | None
    """The moment that the summary quotes or describes."""
    titled: bool = False
    """Whether the title was on screen."""


def merge(vectors: Vector, seconds: Sequence[float], count: int) -> list[range]:
    """Join neighbouring nodes into `count` runs, always the two whose joining loses least (Ward's criterion)."""
    runs = [range(node, node + 1) for node in range(len(vectors))]
    means, weights = list(vectors), list(seconds)

    def loss(at: int) -> float:
        apart = float(np.sum((means[at] - means[at + 1]) ** 2))
        return apart * weights[at] * weights[at + 1] / (weights[at] + weights[at + 1])

    losses = [loss(at) for at in range(len(runs) - 1)]
    while len(runs) > max(count, 1):
        at = losses.index(min(losses))
        pair = slice(at, at + 2)
        means[pair] = [np.average(means[pair], axis=0, weights=weights[pair])]
        weights[pair] = [sum(weights[pair])]
        runs[pair] = [range(runs[at].start, runs[at + 1].stop)]
        del losses[at]
        for near in range(max(at - 1, 0), min(at + 1, len(losses))):
            losses[near] = loss(near)
    return runs


def outline(inquiry: Inquiry, most: float = MOST_CHAPTERS) -> list[Outline]:
    """Chapters of everything in the scope, about three for a minute and fifteen for an hour."""
    timeline = inquiry.timeline
    found: list[Outline] = []
    total = sum(window.seconds for window in inquiry.scope)
    for window in inquiry.scope:
        nodes = np.flatnonzero(timeline.segments.within((window,)))
        wanted = min(2 + 1.7 * math.sqrt(window.seconds / 60), most * window.seconds / max(total, 1e-9))
        lengths = [max(timeline.segments[node].seconds, 1e-3) for node in nodes.tolist()]
        for run in merge(timeline.node_vectors[nodes], lengths, round(wanted)):
            start, end = timeline.segments[nodes[run[0]]].start, timeline.segments[nodes[run[-1]]].end
            part = _describe(inquiry, nodes[run], max(start, window.start), min(end, window.end))
            if run.start and part.titled and part.chapter.title == found[-1].chapter.title:
                found[-1] = replace(found[-1], chapter=replace(found[-1].chapter, end=part.chapter.end))
            else:
                found.append(part)
    return found


def _describe(inquiry: Inquiry, nodes: np.ndarray, start: float, end: float) -> Outline:
    timeline = inquiry.timeline
    inside = np.flatnonzero(np.isin(timeline.passages.nodes, nodes) & inquiry.open_passages).tolist()
    told = [i for i in inside if timeline.passages[i].source != "visual" and len(words(timeline.passages[i].text)) > 5]
    if sum(timeline.passages[index].seconds for index in told) > (end - start) / 4:
        index = _central(timeline.passage_vectors, told)
        summary = max(sentences(timeline.passages[index].text.replace("\n", " ")), key=len)
        shown = _shown_title(inquiry, told)
        chapter = Chapter(start, end, shown or _coined_title(inquiry, told), summary)
        return Outline(chapter, inquiry.cite_passage(index, 1), titled=bool(shown))
    frames = np.flatnonzero(np.isin(timeline.frames.nodes, nodes) & inquiry.open_frames).tolist()
    if frames:
        frame = _central(timeline.frame_vectors, frames)
        if inquiry.budget.affords(caption_cost(inquiry, frame)):
            index = caption(inquiry, frame)
            chapter = Chapter(start, end, _opening(timeline.passages[index].text), timeline.passages[index].text)
            return Outline(chapter, inquiry.cite_frame(frame, 1))
    if inside:
        text = timeline.passages[inside[0]].text
        return Outline(Chapter(start, end, _opening(text), text), inquiry.cite_passage(inside[0], 1))
    return Outline(Chapter(start, end, "Not described" if frames else "Nothing is said or shown", ""), None)


def _central(vectors: Vector, among: Sequence[int]) -> int:
    chosen = vectors[list(among)]
    return among[int(np.argmax(chosen @ chosen.mean(axis=0)))]


def _opening(text: str) -> str:
    """The first few words, ending on one that means something."""
    opening = text.split()[:7]
    while len(opening) > 1 and not keywords(opening[-1]):
        opening.pop()
    return " ".join(opening).rstrip(".,")


def _shown_title(inquiry: Inquiry, told: Sequence[int]) -> str:
    """The titles that most was said under, in their order."""
    passages = inquiry.timeline.passages
    shown = Counter(passages[index].heading for index in told if passages[index].heading)
    longest = dict(shown.most_common(3))
    return ", ".join(heading for heading in shown if heading in longest)


def _coined_title(inquiry: Inquiry, told: Sequence[int]) -> str:
    """The words that set these passages apart from the rest."""
    passages, lexicon = inquiry.timeline.passages, inquiry.timeline.lexicon
    spelled = {
        word.lower(): word for index in told for word in (w.strip('.,?!:;"') for w in passages[index].text.split())
    }
    counts = Counter(word for index in told for word in keywords(passages[index].text) if len(word) > 3)
    idf = lexicon.idf(lexicon.holds([terms(word)[0] for word in counts]))
    weights = {word: count * weight for (word, count), weight in zip(counts.items(), idf, strict=True)}
    title = ", ".join(spelled.get(word, word) for word in sorted(weights, key=lambda w: -weights[w])[:TITLE_WORDS])
    return title[:1].upper() + title[1:] or _opening(passages[told[0]].text)
