"""Turn what a model points at or breaks off into a phrase that a person would say."""

import re
from itertools import pairwise

from vidclue.answering.lexicon import terms
from vidclue.indexing.words import name_spans, sentences

SENTENCE_ENDS = (".", "!", "?", "。")
_NEXT_WORD = re.compile(r" ([^\W_]+)")
_ASKED_FOR = re.compile(r"\b(?:what|which|how many) (?:(?:kind|type|sort)s? of )?(\w+)", re.IGNORECASE)
_QUALIFIER = re.compile(
    r"\b(?:(?:more|less|fewer) than|at (?:least|most)|over|under|about|around|nearly|almost|up to) $", re.IGNORECASE
)
_CLOSES = re.compile(r"[,.]| and\b|$")
_LIST_GOES_ON = re.compile(r",? (?:and|or) (?:(?:especially|also|later|then) )?(?:the )?")


def whole_phrase(text: str, start: int, end: int, question: str) -> str:
    """A name is not cut in half, a number keeps its "more than", and "what kind of X" gets its X back."""
    asked = set(terms(question))
    spans = name_spans(text)
    for left, right in spans:
        if left < end and right > start:
            start, end = min(start, left), max(end, right)
    for (_, stop), (left, right) in pairwise(spans):
        listed = _LIST_GOES_ON.fullmatch(text, stop, left) and asked.isdisjoint(terms(text[left:right]))
        if stop == end and (listed or (text[stop:left] == ", " and _CLOSES.match(text, right))):
            end = right
    if (start, end) in spans:  # A surname by itself is given in full, if it stands in full nearby.
        start, end = next((span for span in spans if text[slice(*span)].endswith(f" {text[start:end]}")), (start, end))
    if found := _NEXT_WORD.match(text, end):
        qualifies = text[start:end].islower() and not asked.isdisjoint(terms(found[1])) and not found[1].endswith("ed")
        end = found.end() if qualifies or _is_asked_for(found[1], question) else end
    if text[start].isdigit() and (found := _QUALIFIER.search(text, 0, start)):
        start = found.start()
    return sentences(text[start:end])[0].strip(" ,.;:")


def finished_clauses(sentence: str) -> str:
    return sentence if sentence.endswith(SENTENCE_ENDS) or ", " not in sentence else sentence.rpartition(", ")[0] + "."


def _is_asked_for(word: str, question: str) -> bool:
    """Whether a word is the noun of "what kind of…", "which…" or "how many…"."""
    found = _ASKED_FOR.search(question)
    return found is not None and not set(terms(found[1])).isdisjoint(terms(word))
