"""Answer a question whose parts lie in two places, joined by an entity."""

import re
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from vidclue.answering.decomposition import remaining_question
from vidclue.answering.evidence import CONTEXT_WORDS, context
from vidclue.answering.hunt import Observation, hunt
from vidclue.answering.inquiry import Inquiry
from vidclue.answering.reading import Reading, TextObserver
from vidclue.records import Step

SEEDS = 2
PLACES = 8
BEARS_ON = 0.1
_ANOTHER = re.compile(r"\b(?:which|what|who) (?:other|else)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Place:
    """A passage, with its context."""

    passage: int
    around: list[int]


@dataclass(frozen=True, slots=True)
class Chain:
    """Two places, and the entity that both name."""

    one: Place
    other: Place
    bridge: str
    coverage: float
    gain: float
    """How much more of the question the two hold than the better one does alone."""
    corroborates: bool
    """Whether both places bear on the question, and the bridge is what one of them is about."""
    score: float


def places(observer: TextObserver, limit: int) -> list[Place]:
    """The most relevant passages that do not share a context. A bare title is read with what is under it."""
    found: list[Place] = []
    timeline = observer.inquiry.timeline
    for index in observer.ranked():
        titles = any(
            timeline.passages[index].text == near.heading
            for near in timeline.passages.items[max(index - 2, 0) : index + 3]
        )
        if len(found) < limit and not titles and not any(index in place.around for place in found):
            found.append(Place(index, context(timeline, index)))
    return found


@dataclass(frozen=True, slots=True)
class Scout:
    """Observes without reading: half of a question has no answer by itself."""

    observer: TextObserver

    def cost(self, node: int) -> float:
        return self.observer.cost(node) + self.observer.inquiry.budget.cost("read", 3 * CONTEXT_WORDS)

    def verify(self, node: int) -> Observation:
        return self.observer.verify(node, reading=False)

    def resolved(self, rival: float) -> bool:
        return False


def walk(inquiry: Inquiry, observer: TextObserver) -> None:
    """Hunt again, under other titles: where the best places' entities lead, and where the words that they lack are."""
    timeline, knowledge, rows = inquiry.timeline, inquiry.timeline.knowledge, []
    for seed in places(observer, SEEDS):
        reach = np.zeros(len(timeline.passages), np.float32)
        reach[: knowledge.size] = knowledge.walk({index: 1 if index == seed.passage else 0.5 for index in seed.around})
        reach *= inquiry.open_passages
        reach[seed.around] = 0
        if title := timeline.passages[seed.passage].heading:
            reach *= [title not in (passage.heading, passage.text) for passage in timeline.passages.items]
        lacking = timeline.lexicon.share(observer.missing(seed.around))
        scores = (reach / max(float(reach.max()), 1e-9)) ** 0.5 * (0.4 + 0.6 * lacking)
        rows.append(timeline.best_by_node(timeline.passages, scores * observer.chance(seed.passage)))
    if rows:
        hunt(inquiry, np.array(rows), Scout(observer))


def best_chain(inquiry: Inquiry, observer: TextObserver) -> Chain | None:
    """Two places under one title are about the same thing anyway, so that title does not link them. Nor does a year."""
    walk(inquiry, observer)
    passages, alone, found = inquiry.timeline.passages, observer.best, []
    for one, other in combinations(places(observer, PLACES), 2):
        ties = inquiry.timeline.knowledge.shared(one.around, other.around)
        both = one.around + other.around
        if (
            max(ties.values(), default=0) < 1
            or len(set(both)) < len(both)
            or passages[one.passage].heading == passages[other.passage].heading != ""
        ):
            continue
        together = observer.coverage(both)
        gain = together - max(observer.coverage(one.around), observer.coverage(other.around))
        tie = 0.08 * max(ties.values()) + 0.03 * sum(sorted(ties.values())[-2:-1])
        relevance = 0.4 * observer.chance(one.passage) + 0.2 * observer.chance(other.passage)
        answers = alone is not None and (alone.passage in both) + (alone.answer in ties) / 2
        score = together + 0.5 * gain + tie + relevance + 0.1 * answers
        corroborates = max(ties.values()) > 1 and (observer.coverage(other.around) > BEARS_ON or answers > 1)
        found.append(Chain(one, other, max(ties, key=ties.__getitem__), together, gain, corroborates, score))
    chain = max(found, key=lambda chain: chain.score, default=None)
    if chain:
        inquiry.trace.report(
            Step("observe", f"linked by {chain.bridge}", passages.window(chain.other.passage), chain.coverage)
        )
    return chain


def read_chain(inquiry: Inquiry, observer: TextObserver, chain: Chain) -> Reading | None:
    """Read both places together, and then each with the question that the other leaves."""
    relevance, budget = observer.relevance[chain.one.passage], inquiry.budget
    if not budget.affords(budget.cost("read", 2 * CONTEXT_WORDS)):
        return None
    # Whatever the question describes is not "the other" one.
    known = chain.bridge if _ANOTHER.search(inquiry.question) else ""
    jointly = observer.read([*chain.one.around, *chain.other.around], relevance, known=known)
    stepwise: list[Reading] = []
    for first, second in ((chain.one, chain.other), (chain.other, chain.one)):
        settled = set(observer.missing(second.around)) - set(observer.missing(first.around))
        rest = remaining_question(inquiry.question, settled, chain.bridge)
        if rest and budget.affords(budget.cost("read", CONTEXT_WORDS)):
            inquiry.trace.report(Step("facet", rest))
            stepwise += observer.read(second.around, relevance, rest, known)
    # Given both places at once, the reader tends to stop at the bridge.
    went_on = any(reading.margin > 0 for reading in stepwise)
    readings = stepwise + [reading for reading in jointly if not (went_on and reading.answer == chain.bridge)]
    for reading in readings:
        inquiry.trace.report(
            Step("observe", reading.answer, inquiry.timeline.passages.window(reading.passage), reading.margin)
        )
    best = max(readings, key=lambda reading: reading.margin, default=None)
    return best and replace(best, coverage=chain.coverage, linked=True)
