"""Put each model's raw scores on one scale from 0 to 1, so that they can be fused."""

from typing import TypeVar, cast

import numpy as np

from vidclue.records import Vector

Scores = TypeVar("Scores", float, Vector)

UNRELATED, PARAPHRASE = 0.15, 0.75
"""The cosines of two texts that have nothing in common, and of two that say the same."""
EVEN_CHANCE = -6.0
"""The logit at which a picture is as likely as not to show a phrase. SigLIP's 0 is for a whole, exact caption."""


def logistic(logits: Scores) -> Scores:
    return cast(Scores, (1 + np.tanh(logits / 2)) / 2)


def semantic(cosines: Scores) -> Scores:
    return cast(Scores, np.clip((cosines - UNRELATED) / (PARAPHRASE - UNRELATED), 0, 1))


def depicted(logits: Scores) -> Scores:
    return logistic((logits - EVEN_CHANCE) / 2)
