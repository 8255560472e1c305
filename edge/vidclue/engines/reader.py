"""The extractive reader, which points at the answer in a passage."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vidclue.catalog import Model, find_model
from vidclue.engines.bert import Bert, Window
from vidclue.engines.roles import Extract
from vidclue.engines.session import Sessions
from vidclue.engines.words import Words, words_of
from vidclue.profile import Profile

_LONGEST_ANSWER = 30
"""In words."""


class BertReader:
    def __init__(self, model: Model, sessions: Sessions) -> None:
        self._bert = Bert(model, sessions)

    def read(self, question: str, passage: str, limit: int = 5) -> list[Extract]:
        tokens = self._bert.tokenize(passage)
        words = words_of(passage, tokens)
        windows = self._bert.windows(tokens, self._bert.tokenize(question.strip()))
        (outputs,) = self._bert.run([windows])
        found = [
            extract
            for window, logits in zip(windows, outputs, strict=True)
            for extract in _best_extracts(words, window, logits, limit)
        ]
        distinct: dict[tuple[int, int], Extract] = {}
        for extract in sorted(found, key=lambda extract: -extract.margin):
            distinct.setdefault((extract.start, extract.end), extract)
        return list(distinct.values())[:limit]


def _best_extracts(words: Words, window: Window, logits: NDArray[np.float32], limit: int) -> Iterator[Extract]:
    """`logits` holds a start and an end score for each position. Those at position 0 stand for "no answer"."""
    inside = np.flatnonzero((words.first_token >= window.start) & (words.last_token < window.end))
    if not inside.size:
        return
    margins = (logits[window.positions] - logits[0])[: words.last_token[inside[-1]] + 1 - window.start]
    # The model may point into the middle of a word, so a word scores as its best token does.
    by_word = np.maximum.reduceat(margins, words.first_token[inside] - window.start)
    first, last = np.triu_indices(inside.size)
    short = last - first < _LONGEST_ANSWER
    first, last = first[short], last[short]
    scores = by_word[first, 0] + by_word[last, 1]
    for best in np.argsort(-scores)[:limit]:
        yield Extract(int(words.start[inside[first[best]]]), int(words.end[inside[last[best]]]), float(scores[best]))


def load_reader(profile: Profile, sessions: Sessions) -> BertReader:
    return BertReader(find_model(profile.models.reader, "reader"), sessions)
