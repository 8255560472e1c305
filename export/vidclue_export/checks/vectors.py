"""Agreement between vectors."""

import numpy as np
from numpy.typing import ArrayLike


def mean_cosine(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The mean cosine between rows of the same index."""
    a, b = np.atleast_2d(np.asarray(ours, np.float64), np.asarray(theirs, np.float64))
    return float(np.mean((a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)))
