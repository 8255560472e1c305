"""The sparse affinity graph over segments."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from vidclue.records import Vector

BLOCK_CELLS = 1 << 22
"""How much of the dense affinity matrix exists at any one time."""
TEMPORAL_REACH = 16
"""In units of tau. Past this the temporal term is below float32's precision."""


@dataclass(frozen=True)
class Graph:
    weights: sparse.csr_array
    """W̃: symmetric, with a zero diagonal."""
    transition: sparse.csr_array
    """S: the weights, normalised by degree."""

    def neighbours(self, node: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The nodes joined to this one, and the weight of each edge."""
        row = slice(self.weights.indptr[node], self.weights.indptr[node + 1])
        return self.weights.indices[row], self.weights.data[row]


def affinity(vectors: Vector, times: NDArray[np.float64], rows: slice, alpha: float, tau: float) -> Vector:
    """Some rows of W = α·max(0, h_i·h_j) + (1−α)·exp(−|t_i − t_j|/τ). `times` must be in order."""
    block: Vector = vectors[rows] @ vectors.T
    np.maximum(block, 0, out=block)
    block *= alpha
    own = times[rows]
    near = slice(*np.searchsorted(times, [own[0] - TEMPORAL_REACH * tau, own[-1] + TEMPORAL_REACH * tau]))
    block[:, near] += (1 - alpha) * np.exp(-np.abs(own[:, None] - times[near]) / tau)
    return block


def sparsify(vectors: Vector, times: NDArray[np.float64], alpha: float, tau: float, k: int) -> sparse.csr_array:
    """W̃: the `k` strongest edges of each node, made symmetric."""
    count = len(times)
    k = min(k, count - 1)
    if k < 1:
        return sparse.csr_array((count, count), dtype=np.float32)
    columns = np.empty((count, k), np.int32)
    values = np.empty((count, k), np.float32)
    height = max(1, BLOCK_CELLS // count)
    for first in range(0, count, height):
        rows = slice(first, first + height)
        block = affinity(vectors, times, rows, alpha, tau)
        np.fill_diagonal(block[:, first:], -1)
        columns[rows] = np.argpartition(block, -k, axis=1)[:, -k:]
        values[rows] = np.take_along_axis(block, columns[rows], axis=1)
    starts = np.arange(0, count * k + 1, k, dtype=np.int32)
    directed = sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(count, count))
    return (directed + directed.T) / 2


def normalise(weights: sparse.csr_array) -> Graph:
    """S = D^(−1/2) W̃ D^(−1/2). A node without edges keeps an empty row."""
    degree = weights.sum(axis=1)
    scale = sparse.diags_array(np.divide(1, np.sqrt(degree), out=np.zeros_like(degree), where=degree > 0))
    return Graph(weights.tocsr(), (scale @ weights @ scale).tocsr())
