"""Answer a question whose parts lie in two places, joined by an entity."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vidclue.answering.evidence import CONTEXT_WORDS, context
from vidclue.answering.hunt import Observation, hunt
from vidclue.answering.inquiry import Inquiry
from vidclue.answering.knowledge import Knowledge
from vidclue.answering.reading import Reading, TextObserver
from vidclue.answering.retrieval import lexical
from vidclue.records import Step

SEEDS = 2
PLACES = 7
CHAINS_READ = 2


@dataclass(frozen=True, slots=True)
class Chain:
    """Two passages, each with its context, and the entity that both name."""

    ends: tuple[int, int]
    contexts: tuple[list[int], list[int]]
    bridge: str
    score: float
    gain: float
    """How much more of the question the two hold than the better one does alone."""


def places(observer: TextObserver, limit: int) -> dict[int, list[int]]:
    """The most relevant passages that do not share a context, each with its own."""
    found: dict[int, list[int]] = {}
    passages = observer.inquiry.timeline.passages
    for index in observer.ranked():
        passage = passages[index]
        repeats = any(
            index in around
            or (passages.videos[other] is passages.videos[index] and passage.overlap(passages[other]) > 0)
            for other, around in found.items()
        )
        if not repeats and len(found) < limit:
            found[index] = context(observer.inquiry.timeline, index)
    return found


def walk(inquiry: Inquiry, observer: TextObserver, knowledge: Knowledge) -> None:
    """Hunt again, where the entities of the best passages lead and where the words that they lack are."""
    timeline, rows = inquiry.timeline, []
    for seed, around in places(observer, SEEDS).items():
        reach = (
            knowledge.walk({index: 1 if index == seed else 0.5 for index in around})
            * inquiry.open_passages[: knowledge.size]
        )
        reach[around] = 0
        lacking = lexical(inquiry, observer.missing(around))[: knowledge.size]
        scores = np.zeros(len(timeline.passages), np.float32)
        scores[: knowledge.size] = (reach / max(float(reach.max()), 1e-9)) ** 0.5 * (0.3 + 0.7 * lacking)
        rows.append(timeline.best_by_node(timeline.passages, scores * observer.chance(seed)))
    if rows:
        hunt(inquiry, np.array(rows), Scout(observer))


@dataclass(frozen=True, slots=True)
class Scout:
    """Observes without reading: half of a question has no answer by itself."""

    observer: TextObserver

    def cost(self, node: int) -> float:
        return self.observer.cost(node) + self.observer.inquiry.budget.cost("read", 2 * CONTEXT_WORDS)

    def verify(self, node: int) -> Observation:
        return self.observer.verify(node, reading=False)

    def resolved(self, rival: float) -> bool:
        return False


def chains(observer: TextObserver, knowledge: Knowledge) -> list[Chain]:
    found = []
    for (one, here), (other, there) in combinations(places(observer, PLACES).items(), 2):
        ties = knowledge.shared(here, there)
        if not ties or not set(here).isdisjoint(there):
            continue
        bridge = max(ties, key=ties.__getitem__)
        together = observer.coverage(here + there)
        gain = together - max(observer.coverage(here), observer.coverage(there))
        score = together + 0.1 * min(ties[bridge], 3) + 0.15 * (observer.chance(one) + observer.chance(other))
        found.append(Chain((one, other), (here, there), bridge, score, gain))
    return sorted(found, key=lambda chain: -chain.score)


def read_chains(inquiry: Inquiry, observer: TextObserver) -> list[tuple[Chain, Reading]]:
    knowledge = inquiry.timeline.knowledge
    walk(inquiry, observer, knowledge)
    read = []
    for chain in chains(observer, knowledge)[:CHAINS_READ]:
        if not inquiry.budget.affords(inquiry.budget.cost("read", 2 * CONTEXT_WORDS)):
            break
        inquiry.trace.report(
            Step("observe", f"linked by {chain.bridge}", inquiry.timeline.passages.window(chain.ends[1]), chain.score)
        )
        readings = observer.read([*chain.contexts[0], *chain.contexts[1]], observer.relevance[chain.ends[0]])
        read += [(chain, reading) for reading in readings]
    return read
