"""How a recording is split into parts, and how what was found in them is put together again."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from vidclue.records import Findings, Gap, Source, Span

LONGEST_PART = 240.0
LONGEST_UNSPLIT = 60.0
_TOUCHING = 0.01

Record = TypeVar("Record", bound=Span)


def plan(duration: float) -> list[Span]:
    """Equal spans that depend on the length alone, so that any machine can resume any other's work."""
    # An even number, since cores come in pairs and the last part would leave one of them idle.
    count = 1 if duration <= LONGEST_UNSPLIT else 2 * math.ceil(duration / LONGEST_PART / 2)
    edges = [float(round(duration * part / count)) for part in range(count)]
    return [Span(start, end) for start, end in pairwise([*edges, duration])]


def unindexed(spans: Iterable[Span], sources: Sequence[Source]) -> Findings:
    return Findings(gaps=tuple(Gap(span.start, span.end, source, "unindexed") for span in spans for source in sources))


def join(parts: Sequence[Findings]) -> Findings:
    """In time order. Text that stays on screen across an edge, and a gap that crosses one, become one record."""
    return Findings(
        _in_order(utterance for part in parts for utterance in part.utterances),
        _merged((text for part in parts for text in part.screen_texts), lambda text: text.text),
        _in_order(frame for part in parts for frame in part.frames),
        _merged((gap for part in parts for gap in part.gaps), lambda gap: (gap.source, gap.cause)),
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def _in_order(records: Iterable[Record]) -> tuple[Record, ...]:
    return tuple(sorted(records, key=lambda record: record.start))


def _merged(records: Iterable[Record], key: Callable[[Record], Hashable]) -> tuple[Record, ...]:
    merged: list[Record] = []
    latest: dict[Hashable, int] = {}
    for record in _in_order(records):
        before = latest.get(key(record))
        if before is not None and record.start <= merged[before].end + _TOUCHING:
            merged[before] = replace(merged[before], end=max(merged[before].end, record.end))
        else:
            latest[key(record)] = len(merged)
            merged.append(record)
    return tuple(merged)
