"""A published VLM has no original to compare with, so it must show that it can see, by naming plain colours."""

from contextlib import closing

import numpy as np

from vidclue.catalog import Measurement, Model
from vidclue.engines.llama.loading import open_exported
from vidclue.engines.roles import Prompt
from vidclue.engines.session import Sessions
from vidclue.profile.language import LanguageSettings
from vidclue_export.timing import timed

_COLOURS = {"red": (220, 0, 0), "green": (0, 170, 0), "blue": (0, 0, 220)}


def measure(model: Model, sessions: Sessions) -> list[Measurement]:
    prompts = [
        Prompt("What colour is this image?", images=(np.full((256, 256, 3), colour, np.uint8),), lead="The image is ")
        for colour in _COLOURS.values()
    ]
    with closing(open_exported(model, LanguageSettings(), sessions)) as engine:
        shares, milliseconds = timed(
            lambda: [engine.choose(prompt, list(_COLOURS)) for prompt in prompts], len(prompts)
        )
    right = np.mean(np.argmax(shares, axis=1) == np.arange(len(prompts))).item()
    return [Measurement(metric="colours_named", value=right, milliseconds=milliseconds, per="frame")]
