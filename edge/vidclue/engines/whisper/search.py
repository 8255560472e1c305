"""Beam search over several windows at once. With one beam it is greedy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vidclue.engines.whisper.decoder import Decoder, Prediction

_LONGEST_LOOP = 32
_LOOP_TOKENS = 24
_LOOP_TURNS = 3


@dataclass(frozen=True, slots=True)
class Hypothesis:
    tokens: tuple[int, ...] = ()
    attention: tuple[NDArray[np.float32], ...] = field(default=(), repr=False)
    """For each token, where it was heard."""
    score: float = 0.0
    """The log-probability of all its tokens."""

    @property
    def mean_score(self) -> float:
        return self.score / (len(self.tokens) + 1)


class _Beams:
    """The search in one window."""

    def __init__(self, width: int, end: int, limit: int) -> None:
        self._width, self._end, self._limit = width, end, limit
        self._live = [Hypothesis()]
        self._ended: list[Hypothesis] = []

    @property
    def best(self) -> Hypothesis:
        return max(self._ended, key=lambda hypothesis: hypothesis.mean_score)

    def advance(self, prediction: Prediction, row: int) -> list[tuple[int, int]]:
        """The parent and the token of each beam to feed next, or nothing when the search is over."""
        live, steps = [], []
        totals = prediction.scores[row, : len(self._live)] + [[beam.score] for beam in self._live]
        for index in np.argsort(-totals, axis=None).tolist():
            parent, rank = divmod(index, totals.shape[1])
            old, token, score = self._live[parent], int(prediction.candidates[row, parent, rank]), totals[parent, rank]
            if token == self._end:
                if old.tokens:
                    self._ended.append(Hypothesis(old.tokens, old.attention, score))
                continue
            live.append(Hypothesis((*old.tokens, token), (*old.attention, prediction.attention[row, parent]), score))
            steps.append((parent, token))
            if len(live) == self._width:
                break
        self._live = live
        leader = live[0]
        repeated = _repeated(leader.tokens)
        if repeated or len(leader.tokens) >= self._limit:
            kept = len(leader.tokens) - repeated
            self._ended.append(Hypothesis(leader.tokens[:kept], leader.attention[:kept], leader.score))
            return []
        if self._ended and self.best.score >= leader.score:
            return []
        return steps


def search(
    decoder: Decoder, prompts: NDArray[np.int64], width: int, end: int, limits: Sequence[int], pulse: Callable[[], None]
) -> list[Hypothesis]:
    """The likeliest text after each window's prompt. It stops at the token `end`, at its limit, or where it loops.

    `pulse` is called before each step.
    """
    searches = [_Beams(width, end, limit) for limit in limits]
    running = searches
    prediction = decoder.begin(prompts)
    while True:
        pulse()
        steps = [beams.advance(prediction, row) for row, beams in enumerate(running)]
        rows = [row for row, step in enumerate(steps) if step]
        if not rows:
            return [beams.best for beams in searches]
        if len(rows) < len(running):
            running = [running[row] for row in rows]
            decoder.keep(rows)
        parents, tokens = np.array([steps[row] for row in rows]).transpose(2, 0, 1).copy()
        prediction = decoder.extend(parents, tokens)


def _repeated(tokens: tuple[int, ...]) -> int:
    """How many of the last tokens only repeat a phrase, more often than people do."""
    for period in range(1, min(_LONGEST_LOOP, len(tokens) // _LOOP_TURNS) + 1):
        if tokens[-1] == tokens[-1 - period]:
            turns = max(_LOOP_TURNS, _LOOP_TOKENS // period)
            if tokens[-period * turns :] == tokens[-period:] * turns:
                return period * (turns - 1)
    return 0
