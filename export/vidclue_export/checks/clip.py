"""CLIP and SigLIP: the cosine between each tower's embeddings and the original's."""

import numpy as np

from vidclue.catalog import Measurement, Model
from vidclue.engines.image_text import TwoTowerEncoder
from vidclue.engines.session import Sessions
from vidclue_export.checks.vectors import mean_cosine
from vidclue_export.sample_frames import decode_frames
from vidclue_export.timing import timed


def measure(model: Model, sessions: Sessions) -> list[Measurement]:
    with np.load(model.path("reference.npz")) as reference:
        their_images, their_texts, texts = reference["image"], reference["text"], reference["texts"].tolist()
        frames = decode_frames(reference[f"arr_{index}"] for index in range(len(their_images)))
    encoder = TwoTowerEncoder(model, sessions)
    encoder.embed_images(frames[:1])
    our_images, frame_time = timed(lambda: encoder.embed_images(frames), len(frames))
    encoder.embed_texts(texts[:1])
    our_texts, text_time = timed(lambda: encoder.embed_texts(texts), len(texts))
    image_cosine, text_cosine = mean_cosine(our_images, their_images), mean_cosine(our_texts, their_texts)
    return [
        Measurement(part="image tower", metric="cosine", value=image_cosine, milliseconds=frame_time, per="frame"),
        Measurement(part="text tower", metric="cosine", value=text_cosine, milliseconds=text_time, per="query"),
    ]
