"""Read a frame's writing at full size, for the small print that indexing passes over."""

from dataclasses import replace

import numpy as np

from vidclue.answering.calibration import depicted
from vidclue.answering.inquiry import Inquiry, Verdict
from vidclue.answering.looking import still
from vidclue.answering.retrieval import frame_logits
from vidclue.indexing.words import fold, words
from vidclue.records import Step

SIDE = 1600
LEGIBLE = 0.8
SIGN_WORDS = 8
"""Writing this short is itself the answer to "what does it say?"."""
PRESENT_ABOVE = -7.0


def read_closely(inquiry: Inquiry) -> Verdict:
    from vidclue.indexing.layout import Line, arrange  # OpenCV is slow to import.

    logits = frame_logits(inquiry, [inquiry.facets[0].scene])[0]
    frame, budget = int(np.argmax(logits)), inquiry.budget
    searched = np.isfinite(logits).sum() > 3
    if (searched and logits[frame] < PRESENT_ABOVE) or not budget.affords(budget.cost("ocr")):
        return Verdict()
    with budget.spending("ocr"):
        image, ocr = still(inquiry, frame, SIDE), inquiry.engines.ocr
        readings = [(box, ocr.read_line(box.crop(image))) for box in ocr.find_lines(image, max(image.shape))]
        text = arrange([Line(box, reading.text) for box, reading in readings if reading.confidence > LEGIBLE])
    score = float(depicted(logits[frame]))
    inquiry.trace.report(Step("observe", text or "no writing", inquiry.timeline.frames.window(frame), score))
    if not text:
        return Verdict()
    evidence = (replace(inquiry.cite_frame(frame, score), source="screen", text=text),)
    if inquiry.options:
        written = [option for option in inquiry.options if fold(option) in fold(text)]
        return Verdict(written[0] if len(written) == 1 else None, evidence)
    if len(words(text)) <= SIGN_WORDS:
        return Verdict(text, evidence)
    with budget.spending("read", len(words(text))):
        extracts = inquiry.engines.reader.read(inquiry.question, text, limit=1)
    return Verdict(next((text[e.start : e.end] for e in extracts if e.margin > 0), None), evidence)
