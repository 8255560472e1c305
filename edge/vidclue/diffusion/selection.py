"""Graph-NMS: a few nodes of high belief that do not repeat each other."""

from collections.abc import Iterable

import numpy as np

from vidclue.diffusion.belief import Field
from vidclue.diffusion.graph import Graph


def graph_nms(graph: Graph, belief: Field, kept: Iterable[int], limit: int, suppression: float) -> list[int]:
    """`kept` (a node for each facet), then the best node again and again, each damping its neighbours."""
    remaining = belief.copy()
    chosen: list[int] = []

    def take(node: int) -> None:
        chosen.append(node)
        remaining[graph.neighbours(node)[0]] *= suppression
        remaining[node] = 0

    for node in list(dict.fromkeys(kept))[:limit]:
        take(node)
    while len(chosen) < limit and remaining.max(initial=0) > 0:
        take(int(np.argmax(remaining)))
    return chosen
