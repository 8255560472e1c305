"""Memory and time for a large affinity graph, and for one diffusion update on it."""

import argparse
import json
import time
import timeit
import tracemalloc
from statistics import median

import numpy as np

from vidclue.diffusion.belief import refine
from vidclue.diffusion.graph import normalise, sparsify
from vidclue.profile.method import MethodSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, default=100_000)
    parser.add_argument("--dimensions", type=int, default=1152, help="the default models' picture and text together")
    arguments, settings, random = parser.parse_args(), MethodSettings(), np.random.default_rng(0)
    vectors = random.standard_normal((arguments.segments, arguments.dimensions), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    times = np.cumsum(random.uniform(5, 40, arguments.segments))

    tracemalloc.start()
    began = time.perf_counter()
    graph = normalise(sparsify(vectors, times, settings.alpha, settings.tau, settings.top_k))
    built, (_, peak) = time.perf_counter() - began, tracemalloc.get_traced_memory()
    tracemalloc.stop()

    scores = random.random(arguments.segments, np.float32)
    updates = timeit.repeat(lambda: refine(graph, scores, scores, settings.beta, settings.rounds), number=1, repeat=21)
    figures = {"build_s": round(built), "build_peak_mb": peak >> 20, "update_ms": round(1000 * median(updates), 1)}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
