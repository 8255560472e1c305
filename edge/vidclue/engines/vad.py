"""Finding speech in sound, with Silero VAD."""

from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vidclue.catalog import Model, find_model
from vidclue.engines.session import Sessions
from vidclue.media.sound import RATE, Samples
from vidclue.profile import Profile

STEP = 512
"""The samples that each probability stands for."""
STEP_SECONDS = STEP / RATE

_CONTEXT = 64
_BLOCK = 256


class VoiceDetector(Protocol):
    def detect(self, samples: Samples) -> NDArray[np.float32]:
        """The probability of speech in each `STEP` samples. The last step may be short."""


class Silero:
    def __init__(self, model: Model, sessions: Sessions) -> None:
        self._session = sessions.open(model, "vad.onnx", precision="f32")

    def detect(self, samples: Samples) -> NDArray[np.float32]:
        if not samples.any():
            return np.zeros(-(-len(samples) // STEP), np.float32)
        padded = np.pad(samples, (_CONTEXT, -len(samples) % STEP))
        steps = sliding_window_view(padded, _CONTEXT + STEP)[::STEP]
        hidden, cell = np.zeros((2, 1, 1, 128), np.float32)
        found = []
        for first in range(0, len(steps), _BLOCK):
            block = np.ascontiguousarray(steps[first : first + _BLOCK])
            probabilities, hidden, cell = self._session.run({"input": block, "h": hidden, "c": cell})
            found.append(probabilities.ravel())
        return np.concatenate(found)


def load_vad(profile: Profile, sessions: Sessions) -> VoiceDetector:
    return Silero(find_model(profile.models.vad, "vad"), sessions)
