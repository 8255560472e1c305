"""Language models: how often the likeliest next token is the original's."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np

from vidclue.catalog import Measurement, Model
from vidclue.engines.llama.decoder import Item
from vidclue.engines.llama.loading import open_exported
from vidclue.engines.llama.model import LlamaModel
from vidclue.engines.roles import Prompt
from vidclue.engines.session import Sessions
from vidclue.errors import ModelError
from vidclue.profile.language import LanguageSettings
from vidclue_export.sample_texts import QUESTIONS_AND_PASSAGES
from vidclue_export.timing import timed

REFERENCE = "decoder_reference.npz"
SAMPLE_TEXT = "\n\n".join(f"{passage}\n{question}" for question, passage in QUESTIONS_AND_PASSAGES)


def measure(model: Model, sessions: Sessions) -> list[Measurement]:
    with closing(open_exported(model, LanguageSettings(), sessions)) as engine:
        return [measure_decoder(model, engine)]


def measure_decoder(model: Model, engine: LlamaModel, part: str = "") -> Measurement:
    with np.load(model.path(REFERENCE)) as reference:
        text, tokens, theirs = str(reference["text"]), reference["tokens"].tolist(), reference["predictions"]
    if engine.encode(Prompt(text))[-len(tokens) :] != tokens:
        raise ModelError(f"{model.name}: llama.cpp does not split text into the same tokens as the original does.")
    agrees, milliseconds = timed(lambda: agreement(engine, tokens, theirs.tolist()), len(tokens))
    return Measurement(
        part=part, metric="next_token_agreement", value=np.mean(agrees).item(), milliseconds=milliseconds, per="token"
    )


def agreement(engine: LlamaModel, items: Sequence[Item], theirs: Sequence[int]) -> list[bool]:
    """For each of the last items, whether the engine expects the same token after it as the original did."""
    return list(engine.decoder.read(items, len(theirs)).argmax(axis=1) == theirs)
