"""Grow the few words that the reader points at into a phrase that a person would say."""

import re

from vidclue.answering.lexicon import terms
from vidclue.indexing.words import name_spans, sentences

_NEXT_WORD = re.compile(r" ([^\W_]+)")
_ASKED_FOR = re.compile(r"\b(?:what|which|how many) (?:(?:kind|type|sort)s? of )?(\w+)", re.IGNORECASE)
_QUALIFIER = re.compile(
    r"\b(?:(?:more|less|fewer) than|at (?:least|most)|over|under|about|around|nearly|almost|up to) $", re.IGNORECASE
)
_LIST_GOES_ON = re.compile(r",? (?:and|or) (?:(?:especially|also|later|then) )?(?:the )?")


def whole_phrase(text: str, start: int, end: int, question: str) -> str:
    """A name is not cut in half, a number keeps its "more than", and "what kind of X" gets its X back."""
    asked = set(terms(question))
    spans = name_spans(text)
    for left, right in spans:
        if left < end and right > start:
            start, end = min(start, left), max(end, right)
    for left, right in spans:
        ends_on_name = any(stop == end for _, stop in spans)
        if ends_on_name and _LIST_GOES_ON.fullmatch(text, end, left) and asked.isdisjoint(terms(text[left:right])):
            end = right
    if (found := _NEXT_WORD.match(text, end)) and _is_asked_for(found[1], question):
        end = found.end()
    if text[start].isdigit() and (found := _QUALIFIER.search(text, 0, start)):
        start = found.start()
    return sentences(text[start:end])[0].strip(" ,.;:")


def _is_asked_for(word: str, question: str) -> bool:
    """Whether a word is the noun of "what kind of…", "which…" or "how many…"."""
    found = _ASKED_FOR.search(question)
    return found is not None and not set(terms(found[1])).isdisjoint(terms(word))
