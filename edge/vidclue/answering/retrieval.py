"""Search each store for a facet, and fuse the results into the prior that seeds the loop."""

from collections.abc import Sequence

import numpy as np

from vidclue.answering.calibration import depicted, semantic
from vidclue.answering.facets import Facet
from vidclue.answering.inquiry import Inquiry
from vidclue.records import Vector


def passage_scores(inquiry: Inquiry, facet: Facet) -> Vector:
    """s = λ·lex + (1−λ)·sem for each passage, with λ by its source. It is 0 outside the scope."""
    timeline, settings = inquiry.timeline, inquiry.settings
    if not timeline.passages:
        return np.zeros(0, np.float32)
    by_source = {
        "screen": settings.lexical_screen,
        "speech": settings.lexical_speech,
        "visual": settings.lexical_visual,
    }
    weights = np.array([by_source[passage.source] for passage in timeline.passages.items], np.float32)
    sem = semantic(timeline.passage_vectors @ inquiry.embed_statements([facet.statement])[0])
    scores: Vector = weights * timeline.lexicon.share(facet.terms) + (1 - weights) * sem
    return scores * inquiry.open_passages


def frame_logits(inquiry: Inquiry, scenes: Sequence[str]) -> Vector:
    """A row for each description and a column for each frame. It is -inf outside the scope."""
    if not inquiry.open_frames.any():
        return np.full((len(scenes), len(inquiry.timeline.frames)), -np.inf, np.float32)
    cosines = inquiry.embed_scenes(scenes) @ inquiry.timeline.frame_vectors.T
    encoder = inquiry.engines.image_text
    return np.where(inquiry.open_frames, encoder.scale * cosines + encoder.bias, -np.inf).astype(np.float32)


def prior(inquiry: Inquiry, facets: Sequence[Facet], visual: float) -> Vector:
    """A row for each facet and a column for each node: its best frame, weighted by `visual`, and its best text."""
    timeline = inquiry.timeline
    rows = np.array([timeline.best_by_node(timeline.passages, passage_scores(inquiry, facet)) for facet in facets])
    if visual:
        logits = frame_logits(inquiry, [facet.scene for facet in facets])
        seen = np.array([timeline.best_by_node(timeline.frames, depicted(row)) for row in logits])
        rows = visual * seen + (1 - visual) * rows
    return rows
