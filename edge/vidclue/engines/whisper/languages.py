"""Which language each clip is in, from the decoder's first prediction.

Given two languages in one window, Whisper drops one or translates it, with no sign of doubt. So the decoder is also
asked about each few seconds of the window with the rest masked out, which costs one step in all.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vidclue.engines.whisper.alignment import FRAME_SECONDS
from vidclue.engines.whisper.decoder import Decoder

_SLICE_SECONDS = 4
_MOST_SLICES = 7
_SURE = 0.9
_RULED_OUT = 0.03
_NEWCOMER = 0.05
"""The prior of a language that the neighbouring clips do not speak, against 1 for one that they all do."""


@dataclass(frozen=True, slots=True)
class Impression:
    language: str
    certainty: float
    no_speech: float
    """The probability that the clip holds no speech."""
    change: float | None
    """About when the language changes, in seconds, if it does."""


def first_impressions(
    decoder: Decoder, lengths: Sequence[float], tokens: Mapping[str, int], languages: Mapping[str, int], likely: str
) -> list[Impression]:
    edges = [
        np.linspace(0, length, 1 + min(_MOST_SLICES, max(1, round(length / _SLICE_SECONDS)))) for length in lengths
    ]
    times = np.arange(decoder.frames) * FRAME_SECONDS
    audible = np.ones((len(lengths), max(map(len, edges)), decoder.frames), bool)
    for trials, cuts in zip(audible, edges, strict=True):
        trials[1 : len(cuts)] = (cuts[:-1, None] <= times) & (times < cuts[1:, None])
    controls = decoder.probe(tokens["start"], audible).controls
    first_control = tokens["end"] + 1
    no_speech = _softmax(controls[:, 0])[:, tokens["no_speech"] - first_control].tolist()
    if not languages:
        return [Impression("en", 1.0, probability, None) for probability in no_speech]

    codes = list(languages)
    votes = _softmax(controls[:, :, [token - first_control for token in languages.values()]])
    neighbours = np.equal(codes, likely) if likely else np.average(votes[:, 0], axis=0, weights=lengths)
    chosen = (votes[:, 0] * (neighbours + _NEWCOMER)).argmax(axis=1)
    return [
        Impression(codes[best], float(vote[0, best]), probability, _change(vote[1 : len(cuts)], best, cuts))
        for best, vote, probability, cuts in zip(chosen, votes, no_speech, edges, strict=True)
    ]


def _change(slices: NDArray[np.float32], language: int, cuts: NDArray[np.float64]) -> float | None:
    """The edge of the first run of slices that are surely in another language."""
    foreign = (slices.max(axis=1) >= _SURE) & (slices[:, language] < _RULED_OUT)
    if not foreign.any():
        return None
    first = int(foreign.argmax())
    leaning = slices[:, slices[first].argmax()] > slices[:, language]
    edges = np.flatnonzero(np.diff(leaning)) + 1
    return float(cuts[edges[np.abs(edges - first).argmin()]]) if len(edges) else None


def _softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    odds: NDArray[np.float32] = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
