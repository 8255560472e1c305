"""Observe a node by reading what is said and written there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from vidclue.answering.calibration import logistic
from vidclue.answering.evidence import CONTEXT_WORDS, Excerpt, context, excerpt
from vidclue.answering.hunt import Observation
from vidclue.answering.inquiry import Inquiry
from vidclue.answering.lexicon import terms
from vidclue.answering.phrasing import whole_phrase
from vidclue.answering.retrieval import passage_scores
from vidclue.answering.wording import asked_attribute, is_english
from vidclue.indexing.passages import titled
from vidclue.indexing.spelling import respell
from vidclue.indexing.words import keywords, names, words

WORTH_READING = -5.0
"""The reranker's logit below which a passage is dropped unread."""
SURE = 7.0
"""The confidence at which the hunt looks no further than close rivals."""
OFF_POINT = 3.0
"""The margin that the reader needs, when the asked attribute is there only in other words if at all."""
MISHEARD_NAME = 0.7


@dataclass(frozen=True, slots=True)
class Reading:
    """What the reader made of an excerpt."""

    excerpt: Excerpt
    answer: str
    passage: int
    """Where the answer stands."""
    margin: float
    relevance: float
    coverage: float
    """The share of the question's terms, by IDF, that the excerpt holds."""
    on_point: bool
    """Whether the excerpt speaks of the attribute that is asked for. If not, the reader offers whatever is near."""
    linked: bool = False
    """Whether it was read across two places. The reader was trained on one at a time, and doubts these too much."""

    @property
    def confidence(self) -> float:
        """Above 0, the answer is more likely right than wrong."""
        support = 0.7 * self.relevance + 8 * (self.coverage - 0.6) + 3.5 * self.linked
        return self.margin + (support if self.on_point else min(support, -OFF_POINT))


def _roots(text: str) -> set[str]:
    """Coarser than stems, so that "writer" finds "written" and "founder" finds "founded"."""
    return {term[:4] for term in terms(text)}


class TextObserver:
    """A small model filters each node's passages, and the reader looks for the answer in those that pass."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        self.scores = np.max([passage_scores(inquiry, facet) for facet in inquiry.facets], axis=0)
        if inquiry.intent.seen or inquiry.options:
            # The picture itself is better evidence than a caption of it.
            self.scores *= [passage.source != "visual" for passage in inquiry.timeline.passages.items]
        self.relevance: dict[int, float] = {}
        self.readings: list[Reading] = []
        self._terms = inquiry.facets[0].terms
        self._holds = inquiry.timeline.lexicon.holds(self._terms)
        self._idf = inquiry.timeline.lexicon.idf(self._holds)
        self._attribute = _roots(asked_attribute(inquiry.question))
        self._english = is_english(inquiry.question)

    @property
    def best(self) -> Reading | None:
        return max(self.readings, key=lambda reading: reading.confidence, default=None)

    def ranked(self) -> list[int]:
        return sorted(self.relevance, key=lambda index: -self.relevance[index])

    def chance(self, index: int) -> float:
        return float(logistic(self.relevance.get(index, 0) / 3))

    def coverage(self, passages: Iterable[int]) -> float:
        return float(self._idf @ self._holds[:, list(passages)].any(axis=1) / max(float(self._idf.sum()), 1e-9))

    def missing(self, passages: Iterable[int]) -> tuple[str, ...]:
        held = self._holds[:, list(passages)]
        return tuple(term for term, found in zip(self._terms, held, strict=True) if not found.any())

    def cost(self, node: int) -> float:
        budget = self.inquiry.budget
        return budget.cost("rerank", len(self._passages(node))) + budget.cost("read", CONTEXT_WORDS)

    def verify(self, node: int, reading: bool = True) -> Observation:
        passages = self._passages(node)
        if not passages:
            return Observation(0, "no text")
        self.rerank(passages)
        index = max(passages, key=self.relevance.__getitem__)
        around = context(self.inquiry.timeline, index)
        unread = not any(index in done.excerpt.passages for done in self.readings)
        if reading and self._english and unread and self.relevance[index] > WORTH_READING:
            self.readings += self.read(around, self.relevance[index])
        answered = any(done.confidence > 0 and index in done.excerpt.passages for done in self.readings)
        missing = self.missing(around) or (() if answered else ("the answer",))
        score = (float(self.scores[index]) + self.chance(index)) / 2
        return Observation(score, self.inquiry.timeline.passages[index].text, missing)

    def resolved(self, rival: float) -> bool:
        return self.best is not None and self.best.confidence > SURE and rival < 0.7

    def rerank(self, passages: Sequence[int]) -> None:
        inquiry, new = self.inquiry, [index for index in passages if index not in self.relevance]
        if new and (self._english or inquiry.engines.reranker.is_multilingual):
            texts = [titled(inquiry.timeline.passages[i].heading, inquiry.timeline.passages[i].text) for i in new]
            with inquiry.budget.spending("rerank", len(new)):
                logits = inquiry.engines.reranker.score(inquiry.question, [self.as_asked(text) for text in texts])
            self.relevance.update(zip(new, logits, strict=True))
        else:
            # This reranker knows only English, so the retrieval score stands in, on the reranker's scale.
            self.relevance.update({index: 20 * (float(self.scores[index]) - 0.4) for index in new})

    def read(self, passages: Sequence[int], relevance: float, question: str = "", known: str = "") -> list[Reading]:
        """The reader's answer, if it has one. A `question` is put to it in the place of the one that was asked.

        `known` is a name that cannot be the answer.
        """
        inquiry, allowed = self.inquiry, self.inquiry.open_passages
        shown = excerpt(inquiry.timeline, (index for index in passages if allowed[index]), self.as_asked)
        question = question or inquiry.question
        with inquiry.budget.spending("read", len(words(f"{question} {shown.text}"))):
            extracts = inquiry.engines.reader.read(question, shown.text, limit=60 if known else 12)
        asked = set(words(f"{inquiry.question} {question}"))
        for extract in extracts:
            # An answer that only repeats the question is none, unless the question lists the candidates.
            said = set(keywords(shown.text[extract.start : extract.end]))
            if ("or" in asked or not asked.issuperset(said)) and said.isdisjoint(keywords(known)):
                answer = whole_phrase(shown.text, extract.start, extract.end, inquiry.question)
                where = shown.passage_at(extract.start)
                coverage = self.coverage(shown.passages)
                on_point = not self._attribute or not self._attribute.isdisjoint(_roots(shown.text))
                return [Reading(shown, answer, where, extract.margin, relevance, coverage, on_point)]
        return []

    def _passages(self, node: int) -> list[int]:
        """The node's most promising few."""
        found = [index for index in self.inquiry.timeline.passages.of(node) if index < len(self.scores)]
        return sorted((index for index in found if self.scores[index] > 0), key=lambda index: -self.scores[index])[:3]

    def as_asked(self, text: str) -> str:
        """With the question's spelling of any name that was misheard, or the models take it for someone else."""
        return respell(text, names(self.inquiry.question), MISHEARD_NAME)
