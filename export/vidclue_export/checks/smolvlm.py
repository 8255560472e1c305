"""SmolVLM: the vision tower's cosine, and next-token agreement on text and on the original's captions."""

from contextlib import closing

import numpy as np

from vidclue.catalog import Measurement, Model
from vidclue.engines.llama.decoder import Picture
from vidclue.engines.llama.loading import open_exported
from vidclue.engines.roles import Prompt
from vidclue.engines.session import Sessions
from vidclue.profile.language import LanguageSettings
from vidclue_export.checks.llama import agreement, measure_decoder
from vidclue_export.checks.vectors import mean_cosine
from vidclue_export.sample_frames import decode_frames
from vidclue_export.timing import timed

REFERENCE = "vision_reference.npz"
QUESTION = "Describe this image."


def measure(model: Model, sessions: Sessions) -> list[Measurement]:
    with np.load(model.path(REFERENCE)) as reference:
        their_rows, captions = np.concatenate(reference["rows"]), reference["captions"].tolist()
        frames = decode_frames(reference[f"arr_{index}"] for index in range(len(captions)))
    with closing(open_exported(model, LanguageSettings(), sessions)) as engine:
        decoder = measure_decoder(model, engine, "decoder")
        engine.encode(Prompt(QUESTION, images=(np.zeros_like(frames[0]),)))
        chats, looking = timed(lambda: [engine.encode(Prompt(QUESTION, images=(f,))) for f in frames], len(frames))
        pairs = list(zip(chats, captions, strict=True))
        agrees, reading = timed(
            lambda: [agreement(engine, chat + said[:-1], said) for chat, said in pairs], len(frames)
        )
    # With an mmproj, llama.cpp shows each frame twice. The last tile is the whole frame, as the original saw it.
    our_rows = np.concatenate([[item.rows for item in chat if isinstance(item, Picture)][-1] for chat in chats])
    cosine, agreed = mean_cosine(our_rows, their_rows), np.mean(agrees).item()
    return [
        Measurement(part="vision tower", metric="cosine", value=cosine, milliseconds=looking, per="frame"),
        decoder,
        Measurement(
            part="both", metric="next_token_agreement", value=agreed, milliseconds=looking + reading, per="frame"
        ),
    ]
