"""VideoDetective's loop: hypothesis, verification, refinement."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vidclue.answering.inquiry import Inquiry
from vidclue.diffusion.belief import Field, refine
from vidclue.diffusion.selection import graph_nms
from vidclue.records import Step, Vector

HOPELESS = 0.45
"""With 10 seconds, a node is left unseen when its belief is below this share of the best. More time lowers the bar."""


@dataclass(frozen=True, slots=True)
class Observation:
    score: float
    text: str
    missing: tuple[str, ...] = ()
    """What the question asks for that this node does not have."""


class Observer(Protocol):
    def cost(self, node: int) -> float:
        """Seconds to verify a node and still answer afterwards."""

    def verify(self, node: int) -> Observation: ...

    def resolved(self, rival: float) -> bool:
        """Whether what was seen settles the question, given the best unseen node's share of the highest belief."""


def hunt(inquiry: Inquiry, prior: Vector, observer: Observer) -> list[int]:
    """Observe nodes until the question is resolved, nothing promising is left or the budget ends. Then select."""
    settings, trace, segments = inquiry.settings, inquiry.trace, inquiry.timeline.segments
    unvisited = segments.within(inquiry.scope)
    scores = prior.max(axis=0)
    belief = spread(inquiry, scores, scores)
    peak = max(float(belief.max(initial=0)), 1e-9)
    effort = inquiry.budget.seconds / 10
    anchors = first_anchors(prior)
    lead: int | None = None

    for step in range(round(settings.steps * max(effort, 0.5)) if settings.loop else 0):
        rival = float((belief * unvisited).max(initial=0)) / peak
        if rival == 0 or observer.resolved(rival) or (step >= len(anchors) and rival < HOPELESS / effort**0.3):
            break
        node = anchors[step] if step < len(anchors) else next_anchor(inquiry, lead, belief * unvisited)
        if not inquiry.budget.affords(observer.cost(node)):
            break
        seen = observer.verify(node)
        scores[node], unvisited[node] = seen.score, False
        belief = spread(inquiry, scores, belief)
        lead = node if seen.missing and seen.score >= settings.weak_below else None
        trace.visited.add(node)
        lacks = f" (still missing: {', '.join(seen.missing)})" if lead is not None else ""
        trace.report(Step("observe", seen.text + lacks, segments.window(node), seen.score))

    trace.belief = belief if trace.belief is None else np.maximum(trace.belief, belief)
    per_facet = first_anchors(prior * belief)
    return graph_nms(inquiry.timeline.graph, belief, per_facet, settings.selected, settings.suppression)


def first_anchors(prior: Vector) -> list[int]:
    """The best node for each facet, the most promising first."""
    rows = sorted((row for row in prior if row.any()), key=lambda row: -row.max())
    return list(dict.fromkeys(int(np.argmax(row)) for row in rows))


def spread(inquiry: Inquiry, scores: Field, belief: Field) -> Field:
    settings = inquiry.settings
    if not settings.diffusion:
        return scores.copy()
    with inquiry.budget.timing("diffuse"):
        refined = refine(inquiry.timeline.graph, scores, belief, settings.beta, settings.rounds)
    return refined * inquiry.timeline.segments.within(inquiry.scope)


def next_anchor(inquiry: Inquiry, lead: int | None, belief: NDArray[np.float32]) -> int:
    """Follow a lead that left something missing to its best neighbour. Otherwise fill the largest gap in belief."""
    if lead is not None:
        neighbours, weights = inquiry.timeline.graph.neighbours(lead)
        if len(neighbours):
            best = int(neighbours[np.argmax(weights * belief[neighbours])])
            if belief[best] >= 0.75 * belief.max():
                return best
    return int(np.argmax(belief))
