"""The belief field: scores spread over a graph."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from vidclue.diffusion.graph import Graph

Field: TypeAlias = NDArray[np.float32]
"""One value for each node."""


def refine(graph: Graph, scores: Field, belief: Field, beta: float, rounds: int) -> Field:
    """Iterate F ← β·S·F + (1−β)·Y from `belief`. The fixed point solves (I − β·S)·F = (1−β)·Y."""
    pull = (1 - beta) * scores
    for _ in range(rounds):
        belief = beta * (graph.transition @ belief) + pull
    return belief
