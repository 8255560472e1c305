"""Whether speed was bought with mistakes."""

import re
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import Levenshtein

from vidclue.records import Span

LONGEST_HIT = 15.0


def word_error_rate(truth: str, heard: str) -> float:
    """As a percentage, ignoring case and punctuation."""
    wanted, said = (re.findall(r"\w+", re.sub("['’]", "", text.lower())) for text in (truth, heard))
    return 100 * Levenshtein.distance(wanted, said) / len(wanted)


def missed(events: Iterable[Span], hits: Sequence[Span]) -> int:
    return sum(not any(_finds(hit, event) for hit in hits) for event in events)


def false_hits(events: Sequence[Span], hits: Iterable[Span]) -> int:
    return sum(not any(_finds(hit, event) for event in events) for hit in hits)


def _finds(hit: Span, event: Span) -> bool:
    return hit.end - hit.start <= LONGEST_HIT and hit.start <= event.end and event.start <= hit.end
