"""Passages put together as a model reads them: without repeats, within a length, and in time order."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from vidclue.answering.timeline import Timeline
from vidclue.indexing.words import words
from vidclue.records import Passage

CONTEXT_WORDS = 130
CONTEXT_GAP_SECONDS = 8.0


@dataclass(frozen=True, slots=True)
class Excerpt:
    passages: tuple[int, ...]
    text: str
    starts: tuple[int, ...]
    """Where each passage, with any heading that is put before it, begins in `text`."""

    def passage_at(self, character: int) -> int:
        return self.passages[bisect_right(self.starts, character) - 1]


def excerpt(timeline: Timeline, passages: Iterable[int], edit: Callable[[str], str] = str) -> Excerpt:
    """The passages in the order given, with each heading once."""
    chosen, starts, text, heading = tuple(dict.fromkeys(passages)), [], "", ""
    for index in chosen:
        passage = timeline.passages[index]
        starts.append(len(text))
        if passage.heading and passage.heading != heading:
            text += f"{passage.heading}. "
        text += edit(re.sub(r"[.:]?\n", ". ", passage.text)) + " "
        heading = passage.heading
    return Excerpt(chosen, text.rstrip(), tuple(starts))


def length(passage: Passage) -> int:
    return len(words(passage.text))


def context(timeline: Timeline, index: int, limit: int = CONTEXT_WORDS) -> list[int]:
    """A passage with what leads up to it and what follows, as far as the same subject goes on."""
    chosen, room = [index], limit - length(timeline.passages[index])
    before, after = _continuations(timeline, index, -1), _continuations(timeline, index, 1)
    for turn in range(max(len(before), len(after))):
        for side in (before, after):
            if turn < len(side) and length(timeline.passages[side[turn]]) <= room:
                room -= length(timeline.passages[side[turn]])
                chosen.append(side[turn])
            else:
                del side[turn:]
    return sorted(chosen)


def _continuations(timeline: Timeline, index: int, step: int) -> list[int]:
    passages = timeline.passages
    found, last = [], passages[index]
    for at in range(index + step, min(max(index + 12 * step, -1), len(passages)), step):
        other = passages[at]
        if passages.videos[at] is not passages.videos[index]:
            break
        if other.source == last.source and other.text != last.heading:
            if other.heading != last.heading or other.overlap(last) < -CONTEXT_GAP_SECONDS:
                break
            found.append(at)
            last = other
    return found


def within_length(timeline: Timeline, ranked: Sequence[int], limit: float) -> list[int]:
    """Drop repeats and cut to `limit` words by rank, and only then sort by time, or the end would always be lost."""
    chosen: list[int] = []
    seen: list[set[str]] = []
    for index in ranked:
        passage = timeline.passages[index]
        held = set(words(passage.text))
        if (not chosen or length(passage) <= limit) and not any(len(held & other) >= 0.9 * len(held) for other in seen):
            chosen.append(index)
            seen.append(held)
            limit -= length(passage)
    return sorted(chosen, key=lambda index: (timeline.passages.videos[index].id, timeline.passages[index].start))
