"""How often the voice detector agrees with its TorchScript original on whether a step is speech."""

import numpy as np

from vidclue.catalog import Measurement, Model
from vidclue.engines.session import Sessions
from vidclue.engines.vad import Silero
from vidclue.media.sound import RATE
from vidclue_export.speech_sample import sample_speech
from vidclue_export.timing import timed


def measure(model: Model, sessions: Sessions) -> list[Measurement]:
    detector, samples = Silero(model, sessions), sample_speech()
    expected = np.load(model.path("expected.npy"))
    detector.detect(samples)
    found, milliseconds = timed(lambda: detector.detect(samples), len(samples) // RATE)
    agreement = float(np.mean((found[: len(expected)] > 0.5) == (expected > 0.5)))
    return [Measurement(metric="agreement", value=agreement, milliseconds=milliseconds, per="second of sound")]
