"""Have the LLM put an answer into words, from quotes alone."""

from collections.abc import Sequence

import numpy as np

from vidclue.answering.inquiry import Inquiry
from vidclue.answering.phrasing import SENTENCE_ENDS, finished_clauses
from vidclue.answering.support import supported
from vidclue.answering.wording import lettered
from vidclue.engines.roles import Prompt
from vidclue.indexing.words import sentences, words
from vidclue.records import Step

ANSWER_TOKENS = 48
MOST_WORDS = 220
"""Of evidence, with 10 seconds. A small model reads a few good passages better than many."""
FEWEST_WORDS = 30
OVERHEAD_WORDS = 30
NO_BELOW, YES_ABOVE = 0.62, 0.78
"""Chances of "Yes". A small model leans that way whenever the quotes have the question's words."""
CUT_SHORT_WORDS = 15
_UNKNOWN = "Unknown"
_SYSTEM = (
    "Answer the question in one short sentence, using only the quotes, in the language of the question. "
    f"If the quotes do not say, reply {_UNKNOWN}."
)
_CONFIRMED = (
    ("Text: The shop closes at six, and is shut on Sundays.\nQuestion: Is the shop open on Sunday?", "No"),
    ("Text: The meeting was moved to room 4 after the flood.\nQuestion: Is the meeting in room 4?", "Yes"),
)


def room(inquiry: Inquiry, reply_tokens: int) -> int:
    """How many words of evidence there is time to show the LLM. 0 means that there is no time to ask it."""
    budget = inquiry.budget
    fixed = budget.cost("write", reply_tokens) + budget.cost("prompt", OVERHEAD_WORDS + len(words(inquiry.question)))
    if not budget.affords(fixed + budget.cost("prompt", FEWEST_WORDS)):
        return 0
    return int(min((budget.left - fixed) / budget.cost("prompt"), MOST_WORDS * max(1, budget.seconds / 10) ** 0.5))


def _quoted(quotes: str, question: str) -> str:
    return f"Quotes:\n{quotes}\n\n{question}"


def generate(inquiry: Inquiry, prompt: Prompt, max_tokens: int) -> str:
    """The reply's first paragraph. One that the budget or the limit cuts short loses its unfinished sentence.

    It is reported as it is made, but only as far as its names and numbers are in the prompt.
    """
    budget, trace = inquiry.budget, inquiry.trace
    with budget.spending("prompt", len(words(prompt.text)) + OVERHEAD_WORDS):
        pieces = inquiry.engines.llm.generate(prompt, max_tokens)
        reply = prompt.lead + next(pieces, "")
    while "\n" not in reply.strip() and budget.affords(budget.cost("write", 2)):
        with budget.spending("write"):
            piece = next(pieces, None)
        if piece is None:
            break
        if piece[:1].isspace() and supported(reply, prompt.text, inquiry.question, paraphrase=True):
            trace.report(Step("token", reply.lstrip().removeprefix(trace.streamed)))
        reply += piece
    whole = sentences(reply.strip().partition("\n")[0])
    text = " ".join(whole[:-1] if len(whole) > 1 and not whole[-1].endswith(SENTENCE_ENDS) else whole)
    return finished_clauses(text) if len(words(text)) > CUT_SHORT_WORDS else text


def write(inquiry: Inquiry, quotes: str) -> str | None:
    reply = generate(inquiry, Prompt(_quoted(quotes, f"Question: {inquiry.question}"), _SYSTEM), ANSWER_TOKENS)
    return None if not reply or reply.startswith(_UNKNOWN) else reply


def choose(inquiry: Inquiry, quotes: str, options: Sequence[str]) -> str:
    question, letters = lettered(inquiry.question, options)
    prompt = Prompt(_quoted(quotes, question), lead="Answer:")
    with inquiry.budget.spending("prompt", len(words(prompt.text)) + OVERHEAD_WORDS):
        return options[int(np.argmax(inquiry.engines.llm.choose(prompt, letters)))]


def confirm(inquiry: Inquiry, quotes: str) -> bool | None:
    """The answer to a yes-or-no question, or None when the model is unsure."""
    prompt = Prompt(f"Text: {quotes}\nQuestion: {inquiry.question}", "Answer Yes or No from the text.", _CONFIRMED)
    with inquiry.budget.spending("prompt", len(words(prompt.text)) + OVERHEAD_WORDS):
        yes, _ = inquiry.engines.llm.choose(prompt, ["Yes", "No"])
    return None if NO_BELOW <= yes <= YES_ABOVE else yes > YES_ABOVE
