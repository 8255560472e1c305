"""Which passages hold which words, allowing for endings and for names that were misheard."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import Stemmer
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from vidclue.answering.durations import NUMBER_WORDS
from vidclue.indexing.words import keywords, likeness

MISHEARD = 0.82
"""The likeness at which a word that is nowhere in the text is taken for one that is."""


def terms(text: str) -> list[str]:
    """The stems of a text's keywords, with numbers as numerals."""
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords([str(NUMBER_WORDS.get(w, w)) for w in keywords(text)])
    return stems


class Lexicon:
    def __init__(self, texts: Iterable[str]) -> None:
        self._postings: defaultdict[str, list[int]] = defaultdict(list)
        self._size = 0
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        for term in set(terms(text)):
            self._postings[term].append(self._size)
        self._size += 1

    def holds(self, wanted: Sequence[str]) -> NDArray[np.bool_]:
        """A row for each term and a column for each passage."""
        found = np.zeros((len(wanted), self._size), bool)
        for row, term in zip(found, wanted, strict=True):
            for spelling in self._spellings(term):
                row[self._postings[spelling]] = True
        return found

    def idf(self, holds: NDArray[np.bool_]) -> NDArray[np.float32]:
        """The weight of each term of `holds`. One that is nowhere weighs as much as one that is in a single passage."""
        return np.array([math.log(1 + (self._size + 1) / max(count, 1)) for count in holds.sum(axis=1)], np.float32)

    def share(self, wanted: Sequence[str]) -> NDArray[np.float32]:
        """For each passage, the share of the terms' total IDF that it holds."""
        holds = self.holds(wanted)
        idf = self.idf(holds)
        return (idf @ holds / max(float(idf.sum()), 1e-9)).astype(np.float32)

    def _spellings(self, term: str) -> list[str]:
        if term in self._postings:
            return [term]
        if len(term) < 5:
            return []
        near = process.extract(term, self._postings.keys(), scorer=fuzz.ratio, score_cutoff=65, limit=8)
        return [other for other, _, _ in near if likeness(term, other) >= MISHEARD]
