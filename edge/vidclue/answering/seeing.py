"""Answer from the picture."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from vidclue.answering.calibration import depicted
from vidclue.answering.hunt import hunt
from vidclue.answering.inquiry import MAYBE_SEEN, Inquiry, Verdict
from vidclue.answering.lexicon import terms
from vidclue.answering.looking import ABSENT_BELOW, PictureObserver, caption, caption_cost, describe, still
from vidclue.answering.retrieval import frame_logits, prior
from vidclue.answering.support import supported
from vidclue.answering.wording import is_open_ended, is_yes_or_no, lettered
from vidclue.engines.roles import Prompt
from vidclue.indexing.words import words
from vidclue.records import Vector

ANSWER_TOKENS = 32
BRIEF_TOKENS = 10
MOST_COUNTED = 12
GUESSING, GUESSING_IF_UNSEEN = (0.35, 0.6), (0.2, 0.85)
"""The chances of "Yes" that are no answer. The VLM also has opinions on what no picture could show."""
PAGE_WORDS = 20
WORSE_FIT = 2.0
DOUBT = 10.0
SURE_CHOICE = 0.97
OWN_WORDS_SAY = 4.0
"""In logits, the vote for an option that the VLM names when it is not shown the options."""
ENCODER_SAY = 0.5
"""The weight of the image-text encoder's choice among options, where the VLM's is 1."""


def see(inquiry: Inquiry) -> Verdict:
    """Hunt for the frames that show the question's subject, and put the question to them."""
    observer = PictureObserver(inquiry)
    nodes = hunt(inquiry, prior(inquiry, inquiry.facets, visual=0.85), observer)
    found = {int(np.argmax(observer.match)), *(f for node in nodes if (f := observer.frame(node)) is not None)}
    frames = sorted(found, key=observer.strength, reverse=True)
    strengths = [observer.strength(frame) for frame in frames]
    # The less a question sounds like one about the picture, the better the picture has to fit it.
    absent = strengths[0] < ABSENT_BELOW + DOUBT * max(0, MAYBE_SEEN - inquiry.intent.sight)
    # A page of text fits any question on its subject, but it has been read, and the VLM could only guess.
    is_page = len(words(_writing(inquiry, frames[0]))) > PAGE_WORDS
    if absent or (is_page and not (inquiry.intent.seen or inquiry.options)):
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
            yes, _ = inquiry.engines.vlm.choose(Prompt(f"{question}\nAnswer yes or no.", images=images), ["Yes", "No"])
        low, high = GUESSING if inquiry.intent.seen else GUESSING_IF_UNSEEN
        return "Yes." if yes > high else "No." if yes < low else None
    tokens = min(ANSWER_TOKENS, max(4, int((budget.left - budget.cost("look")) / budget.cost("describe"))))
    reply = describe(inquiry, Prompt(question, images=images), tokens)
    return reply if _visible(inquiry, frame, reply) else None


def _writing(inquiry: Inquiry, frame: int) -> str:
    shown = inquiry.timeline.frames.window(frame)
    screens = inquiry.timeline.records[shown.video.id].findings.screen_texts
    return " ".join(screen.text for screen in screens if screen.overlap(shown) > 0)


def _visible(inquiry: Inquiry, frame: int, reply: str) -> bool:
    """A VLM answers anything. Its names and figures must be written in the frame, and the rest must fit it."""
    countable = " ".join(map(str, range(MOST_COUNTED + 1)))
    if not supported(reply, f"{_writing(inquiry, frame)} {countable}", inquiry.question, paraphrase=True):
        return False
    asked, answered = frame_logits(inquiry, [inquiry.question, f"{inquiry.question} {reply}"])[:, frame]
    return bool(answered > asked - WORSE_FIT)


def _choose(inquiry: Inquiry, frames: Sequence[int], together: bool) -> tuple[str, int]:
    """The option, and how many frames it took. The encoder's view is free, so it decides when time is short."""
    budget, options = inquiry.budget, inquiry.options
    matches = log_softmax(frame_logits(inquiry, options)[:, frames].mean(axis=1))
    first = log_softmax(frame_logits(inquiry, options)[:, frames[0]])
    if is_open_ended(inquiry.question) and not together and np.exp(first.max()) > 0.9:
        return options[int(np.argmax(first))], 1
    total, used = ENCODER_SAY * (matches if together else first), 0
    for frame in frames if together else frames[: max(1, int(budget.seconds // 5))]:
        for poll in (_by_letter,) if together else (_by_letter, _in_own_words):
            if budget.affords(budget.cost("look") + budget.cost("describe", BRIEF_TOKENS)):
                total, used = total + poll(inquiry, frame), frames.index(frame) + 1
            if not together and np.exp(log_softmax(total).max()) > SURE_CHOICE:
                return options[int(np.argmax(total))], max(used, 1)
    return options[int(np.argmax(total))], max(used, 1)


def _by_letter(inquiry: Inquiry, frame: int) -> Vector:
    text, letters = lettered(inquiry.question, inquiry.options)
    with inquiry.budget.spending("look"):
        chances = inquiry.engines.vlm.choose(Prompt(text, images=(still(inquiry, frame),), lead="Answer:"), letters)
    return np.log(np.add(chances, 1e-6), dtype=np.float32)


def _in_own_words(inquiry: Inquiry, frame: int) -> Vector:
    """A small VLM leans towards certain letters when it is unsure, and is more often right without them."""
    prompt = Prompt(f"{inquiry.question} Answer briefly.", images=(still(inquiry, frame),))
    with inquiry.budget.timing("describe"):
        named = set(terms("".join(inquiry.engines.vlm.generate(prompt, BRIEF_TOKENS))))
    offered = [set(terms(option)) for option in inquiry.options]
    return np.array([OWN_WORDS_SAY * len(named & own) / max(len(own), 1) for own in offered], np.float32)
