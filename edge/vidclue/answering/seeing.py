"""Answer from the picture."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from vidclue.answering.calibration import depicted
from vidclue.answering.hunt import hunt
from vidclue.answering.inquiry import Inquiry, Verdict
from vidclue.answering.looking import PictureObserver, caption, caption_cost, describe, still
from vidclue.answering.retrieval import frame_logits, prior
from vidclue.answering.wording import is_open_ended, is_yes_or_no, lettered
from vidclue.engines.roles import Prompt

ABSENT_BELOW = -9.0
"""The logit below which the best frame is taken not to show what the question is about."""
ANSWER_TOKENS = 32
SURE_CHOICE = 0.75
ENCODER_SAY = 0.35
"""The weight of the image-text encoder's choice among options, where the VLM's is 1."""


def see(inquiry: Inquiry) -> Verdict:
    """Hunt for the frames that show the question's subject, and put the question to them."""
    observer = PictureObserver(inquiry)
    nodes = hunt(inquiry, prior(inquiry, inquiry.facets, visual=0.85), observer)
    found = {int(np.argmax(observer.match)), *(f for node in nodes if (f := observer.frame(node)) is not None)}
    frames = sorted(found, key=observer.strength, reverse=True)
    strengths = [observer.strength(frame) for frame in frames]
    if strengths[0] < ABSENT_BELOW:
        return Verdict(None, (inquiry.cite_frame(frames[0], float(depicted(strengths[0]))),))
    close = [frame for frame, strength in zip(frames, strengths, strict=True) if strength > strengths[0] - 3]
    return look_at(inquiry, close, [float(depicted(strength)) for strength in strengths])


def look_at(inquiry: Inquiry, frames: Sequence[int], scores: Sequence[float], together: bool = False) -> Verdict:
    """Put the question to the first of these frames, and to more while a choice is unsure or if they go `together`."""
    text, used = _choose(inquiry, frames, together) if inquiry.options else (_answer(inquiry, frames[0]), 1)
    return Verdict(text, tuple(map(inquiry.cite_frame, frames[:used], scores)))


def _answer(inquiry: Inquiry, frame: int) -> str | None:
    budget, question = inquiry.budget, inquiry.question
    if is_open_ended(question) and budget.affords(caption_cost(inquiry, frame)):
        return inquiry.timeline.passages[caption(inquiry, frame)].text
    if not budget.affords(budget.cost("look")):
        return None
    images = (still(inquiry, frame),)
    if is_yes_or_no(question):
        with budget.spending("look"):
            yes, no = inquiry.engines.vlm.choose(Prompt(f"{question}\nAnswer yes or no.", images=images), ["Yes", "No"])
        return "Yes." if yes > no else "No."
    tokens = min(ANSWER_TOKENS, max(4, int((budget.left - budget.cost("look")) / budget.cost("describe"))))
    return describe(inquiry, Prompt(question, images=images), tokens) or None


def _choose(inquiry: Inquiry, frames: Sequence[int], together: bool) -> tuple[str, int]:
    """The option, and how many frames it took. The encoder's view is free, so it decides when time is short."""
    budget, options = inquiry.budget, inquiry.options
    whole_scenes = is_open_ended(inquiry.question)
    scenes = options if whole_scenes or len(inquiry.facets) == 1 else [facet.scene for facet in inquiry.facets[1:]]
    matches = log_softmax(frame_logits(inquiry, scenes)[:, frames], axis=0)
    if whole_scenes and not together and np.exp(matches[:, 0].max()) > 0.9:
        return options[int(np.argmax(matches[:, 0]))], 1
    votes = []
    text, letters = lettered(inquiry.question, options)
    for place, frame in enumerate(frames if together else frames[: max(2, int(budget.seconds // 3))]):
        if not budget.affords(budget.cost("look")):
            break
        with budget.spending("look"):
            chances = inquiry.engines.vlm.choose(Prompt(text, images=(still(inquiry, frame),), lead="Answer:"), letters)
        votes.append(np.log(np.add(chances, 1e-6)) + ENCODER_SAY * matches[:, place])
        if not together and np.exp(log_softmax(np.sum(votes, axis=0)).max()) > SURE_CHOICE:
            break
    return options[int(np.argmax(np.sum(votes, axis=0) if votes else matches[:, 0]))], max(1, len(votes))
