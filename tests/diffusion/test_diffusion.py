import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from vidclue.diffusion import graph as graphs
from vidclue.diffusion.belief import refine
from vidclue.diffusion.graph import normalise, sparsify
from vidclue.diffusion.selection import graph_nms


def nodes(seed, count, size=16):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(count, size)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.cumsum(random.uniform(2, 40, count))


@pytest.mark.parametrize("seed", range(12))
def test_diffusion_converges_to_the_direct_solve(seed):
    random = np.random.default_rng(seed)
    count, beta = int(random.integers(2, 200)), float(random.uniform(0.1, 0.9))
    graph = normalise(sparsify(*nodes(seed, count), alpha=0.6, tau=30, k=8))
    scores, start = random.random((2, count)).astype(np.float32)

    exact = spsolve(sparse.eye_array(count, format="csc") - beta * graph.transition.tocsc(), (1 - beta) * scores)

    errors = [np.linalg.norm(refine(graph, scores, start, beta, rounds) - exact) for rounds in (0, 7, 200)]
    assert errors[1] <= beta**7 * errors[0] + 1e-4
    assert errors[2] < 1e-4


@pytest.mark.parametrize("seed", range(6))
def test_the_graph_built_in_blocks_is_the_top_k_of_the_dense_formula(seed, monkeypatch):
    monkeypatch.setattr(graphs, "BLOCK_CELLS", 500)
    vectors, times = nodes(seed, 90)
    dense = 0.6 * np.maximum(vectors @ vectors.T, 0) + 0.4 * np.exp(-np.abs(times[:, None] - times) / 30)
    np.fill_diagonal(dense, 0)
    dense[dense < np.sort(dense, axis=1)[:, [-5]]] = 0

    weights = sparsify(vectors, times, alpha=0.6, tau=30, k=5)

    np.testing.assert_allclose(weights.toarray(), (dense + dense.T) / 2, atol=1e-5)


def test_the_dense_matrix_never_exists(monkeypatch):
    monkeypatch.setattr(graphs, "BLOCK_CELLS", 1 << 16)
    vectors, times = nodes(0, 4000)
    tracemalloc.start()
    sparsify(vectors, times, alpha=0.6, tau=30, k=8)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4000 * 4000 * 4 / 10


def test_a_single_node_has_no_edges_and_keeps_its_share_of_its_score():
    graph = normalise(sparsify(*nodes(0, 1), alpha=0.6, tau=30, k=8))
    one = np.ones(1, np.float32)
    assert refine(graph, one, one, 0.25, 7).tolist() == [0.75]


def test_graph_nms_keeps_each_facets_node_and_passes_over_neighbours():
    chain = sparse.diags_array([np.ones(5), np.ones(5)], offsets=[-1, 1]).tocsr()
    belief = np.array([1.0, 0.9, 0.0, 0.5, 0.0, 0.1], np.float32)

    assert graph_nms(normalise(chain), belief, [], limit=2, suppression=0.2) == [0, 3]
    assert graph_nms(normalise(chain), belief, [5], limit=9, suppression=0.2) == [5, 0, 3, 1]
