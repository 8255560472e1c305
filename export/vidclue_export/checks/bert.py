"""BERT-style models: the cosine between our outputs and the original's, be they embeddings or logits."""

import numpy as np
from numpy.typing import NDArray

from vidclue.catalog import Measurement, Model
from vidclue.engines.bert import Bert
from vidclue.engines.session import Sessions
from vidclue_export.checks.vectors import mean_cosine
from vidclue_export.timing import timed


def measure(model: Model, sessions: Sessions) -> list[Measurement]:
    with np.load(model.path("reference.npz")) as reference:
        samples = reference["samples"].tolist()
        theirs = [reference[f"arr_{index}"] for index in range(len(samples))]
    bert = Bert(model, sessions)
    windows = [bert.windows(*map(bert.tokenize, reversed(texts))) for texts in samples]
    bert.run(windows)
    outputs, milliseconds = timed(lambda: bert.run(windows), len(samples))
    ours = [output[: len(original)] for (output, *_), original in zip(outputs, theirs, strict=True)]
    if model.manifest.role == "reranker":  # One logit a passage: they make a vector together.
        cosine = mean_cosine(np.concatenate(ours), np.concatenate(theirs))
    else:
        cosine = float(np.mean([mean_cosine(_centred(a), _centred(b)) for a, b in zip(ours, theirs, strict=True)]))
    return [Measurement(metric="cosine", value=cosine, milliseconds=milliseconds, per="passage")]


def _centred(output: NDArray[np.float32]) -> NDArray[np.float32]:
    """Logits for each token share a large offset, which would make any two sets of them look alike."""
    return output if output.ndim == 1 else (output - output.mean(axis=0)).ravel()
