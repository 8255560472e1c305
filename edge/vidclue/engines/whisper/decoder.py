"""Running the decoder graph a step at a time, for several windows together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidclue.engines.session import Request

CANDIDATES = 8
"""How many next tokens the graph proposes."""
NEVER = -1e9
"""A logit or a log-probability that rules something out."""

_SPARE_SLOTS = 16
_PROMPT_CHUNK = 8
# Seven bits: without VNNI, x86 sums pairs of byte products in 16 bits, which eight would overflow.
_MEMORY_PEAK = 63


@dataclass(frozen=True, slots=True)
class Memory:
    """What the encoder made of one window: `frames * scale + centre`."""

    frames: NDArray[Any]
    scale: NDArray[np.float32]
    centre: NDArray[np.float32]

    @classmethod
    def of(cls, encoded: NDArray[np.float32], *, quantized: bool) -> "Memory":
        low, high = encoded.min(axis=0, keepdims=True), encoded.max(axis=0, keepdims=True)
        centre = encoded.mean(axis=0, keepdims=True)
        scale = np.maximum(np.maximum(high - centre, centre - low), 1e-6) / _MEMORY_PEAK
        frames = (encoded - centre) / scale
        return cls(np.rint(frames).astype(np.int8) if quantized else frames, scale, centre)


@dataclass(frozen=True, slots=True)
class Prediction:
    """What follows each token that was fed. Every array starts with window × token."""

    candidates: NDArray[np.int64]
    scores: NDArray[np.float32]
    """The candidates' log-probabilities."""
    controls: NDArray[np.float32]
    """The logits of the control tokens, which name the language or say that there is no speech."""
    attention: NDArray[np.float32]
    """Where in the window the next token is heard, by frame."""


class Decoder:
    """Each token fed leaves its keys and values in a slot of the cache. A beam is the set of its tokens' slots."""

    def __init__(self, request: Request, memories: Sequence[Memory], layers: int, heads: int) -> None:
        self._request = request
        frames = np.stack([memory.frames for memory in memories])
        self._sound = {
            "frames": frames,
            "channels": np.ascontiguousarray(frames.transpose(0, 2, 1)),
            "scale": np.stack([memory.scale for memory in memories]),
            "centre": np.stack([memory.centre for memory in memories]),
        }
        count, self.frames, width = frames.shape
        self._cache = np.zeros((2 * layers, count, heads, _SPARE_SLOTS, width // heads), np.float32)
        self._beams = np.zeros((count, 1, _SPARE_SLOTS), bool)
        self._position = 0

    def probe(self, token: int, audible: NDArray[np.bool_]) -> Prediction:
        """What follows a first token if only some frames are heard. `audible` is window × trial × frame."""
        count, trials, _ = audible.shape
        unseen = np.zeros((count, trials, self._beams.shape[2]), bool)
        tokens = np.full((count, trials), token)
        return self._run(tokens, np.zeros(trials, np.int64), unseen, np.eye(trials, dtype=bool), audible)[0]

    def begin(self, prompts: NDArray[np.int64]) -> Prediction:
        """Feed a prompt to each window, which then has one beam."""
        self._grow(prompts.shape[1])
        # In chunks, because each token of each window gets a logit for the whole vocabulary.
        for first in range(0, prompts.shape[1], _PROMPT_CHUNK):
            chunk = prompts[:, first : first + _PROMPT_CHUNK]
            count = chunk.shape[1]
            self._position = first + count
            seen = self._beams.repeat(count, axis=1)
            prediction, entries = self._run(chunk, np.arange(first, self._position), seen, np.tri(count, dtype=bool))
            self._cache[:, :, :, first : self._position] = entries
            self._beams[:, :, first : self._position] = True
        last = slice(-1, None)
        return Prediction(
            prediction.candidates[:, last],
            prediction.scores[:, last],
            prediction.controls[:, last],
            prediction.attention[:, last],
        )

    def extend(self, parents: NDArray[np.int64], tokens: NDArray[np.int64]) -> Prediction:
        """Replace the beams: each new one is a parent among the old ones, and a token. Both are window × beam."""
        count, width = tokens.shape
        windows = np.arange(count)[:, None]
        self._beams = self._beams[windows, parents]
        if (~self._beams.any(axis=1)).sum(axis=1).min() < width:
            self._grow(_SPARE_SLOTS)
        prediction, entries = self._run(tokens, np.full(width, self._position), self._beams, np.eye(width, dtype=bool))
        free = np.argsort(self._beams.any(axis=1), axis=1, kind="stable")[:, :width]
        self._cache[:, windows, :, free] = entries.transpose(1, 3, 0, 2, 4)
        self._beams[windows, np.arange(width), free] = True
        self._position += 1
        return prediction

    def keep(self, windows: Sequence[int]) -> None:
        """Go on with these windows only."""
        self._sound = {name: array[windows] for name, array in self._sound.items()}
        self._cache = self._cache.take(windows, axis=1)
        self._beams = self._beams[windows]

    def _grow(self, slots: int) -> None:
        self._cache = np.pad(self._cache, [(0, 0), (0, 0), (0, 0), (0, slots), (0, 0)])
        self._beams = np.pad(self._beams, [(0, 0), (0, 0), (0, slots)])

    def _run(
        self,
        tokens: NDArray[np.int64],
        positions: NDArray[np.int64],
        sees_slots: NDArray[np.bool_],
        sees_tokens: NDArray[np.bool_],
        audible: NDArray[np.bool_] | None = None,
    ) -> tuple[Prediction, NDArray[np.float32]]:
        sees = np.concatenate([sees_slots, np.broadcast_to(sees_tokens, (len(tokens), *sees_tokens.shape))], axis=2)
        audible = np.ones((len(tokens), 1, 1), bool) if audible is None else audible
        inputs = {
            "tokens": tokens,
            "positions": positions,
            "mask": _as_logits(sees[:, None]),
            "audible": _as_logits(audible[:, :, None]),
            **self._sound,
            **{f"cache_{index}": part for index, part in enumerate(self._cache)},
        }
        candidates, scores, controls, attention, entries = self._request.run(inputs)
        return Prediction(candidates.copy(), scores.copy(), controls.copy(), attention.copy()), entries


def _as_logits(allowed: NDArray[np.bool_]) -> NDArray[np.float32]:
    return np.where(allowed, np.float32(0), np.float32(NEVER))
