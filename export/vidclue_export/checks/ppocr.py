"""PP-OCR: the cosine of the detector's map of text, and the recogniser's character error rate, against the original."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from vidclue.catalog import Measurement, Model
from vidclue.engines.ocr import DETECTOR, PpOcr, as_input
from vidclue.engines.session import Sessions
from vidclue.records import Image
from vidclue_export.checks.vectors import mean_cosine
from vidclue_export.timing import timed

REFERENCE = "reference.npz"
PAGE_SIZE = (640, 384)


def measure(model: Model, sessions: Sessions) -> list[Measurement]:
    with np.load(model.path(REFERENCE)) as reference:
        page, their_map, their_texts = reference["page"], reference["likelihood"], reference["texts"].tolist()
    detector, ocr = sessions.open(model, DETECTOR), PpOcr(model, sessions)
    inputs, lines = {"x": as_input(page, *PAGE_SIZE)}, lines_of(page, len(their_texts))
    detector.run(inputs)
    ocr.read_line(lines[0])
    (our_map,), per_page = timed(lambda: detector.run(inputs))
    our_texts, per_line = timed(lambda: [ocr.read_line(line).text for line in lines], len(lines))
    cosine = mean_cosine(our_map.ravel(), their_map.astype(np.float32).ravel())
    error_rate = sum(map(Levenshtein.distance, our_texts, their_texts)) / sum(map(len, their_texts))
    return [
        Measurement(part="detector", metric="cosine", value=cosine, milliseconds=per_page, per="frame"),
        Measurement(
            part="recogniser", metric="character_error_rate", value=error_rate, milliseconds=per_line, per="line"
        ),
    ]


def lines_of(page: Image, count: int) -> list[Image]:
    """The sample page's lines, as views of it."""
    return np.split(page, count)
