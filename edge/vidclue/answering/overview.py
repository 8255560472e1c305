"""Answer a question about the whole of a recording, or of a range, from all of its chapters."""

from vidclue.answering import writing
from vidclue.answering.chapters import outline
from vidclue.answering.inquiry import Inquiry, Verdict
from vidclue.answering.looking import CAPTION_TOKENS
from vidclue.answering.support import supported
from vidclue.answering.wording import is_open_ended
from vidclue.engines.roles import Prompt
from vidclue.indexing.words import words
from vidclue.records import clock

MOST_CHAPTERS = 12
SUMMARY_TOKENS = 64
_SYSTEM = "Answer the question about a video in two sentences, using only its outline, in the language of the question."


def overview(inquiry: Inquiry) -> Verdict:
    """When there is no time for the LLM, or it strays from the outline, the outline itself is the answer."""
    budget = inquiry.budget
    described = inquiry.open_passages.sum() >= inquiry.timeline.segments.within(inquiry.scope).sum() / 2
    affordable = int(budget.left / (budget.cost("look") + budget.cost("describe", CAPTION_TOKENS / 2)))
    parts = [
        part
        for part in outline(inquiry, MOST_CHAPTERS if described else min(affordable, MOST_CHAPTERS))
        if part.citation
    ]
    evidence = tuple(part.citation for part in parts if part.citation)
    if not parts:
        return Verdict()
    listing = (
        "; ".join(
            f"{clock(p.chapter.start)} {p.chapter.title if described else p.chapter.summary.rstrip('.')}" for p in parts
        )
        + "."
    )
    if is_open_ended(inquiry.question) and not inquiry.options and all(part.titled for part in parts):
        return Verdict(listing, evidence)  # The author's own titles say it better than a small LLM would.
    room = writing.room(inquiry, 1 if inquiry.options else SUMMARY_TOKENS) if described or inquiry.options else 0
    if not room:
        return Verdict(None if inquiry.options else listing, evidence)
    # Every chapter gets the same share of the room, so that the end is not what is cut.
    share = max(4, room // len(parts))
    lines = "\n".join("- " + " ".join(f"{p.chapter.title}: {p.chapter.summary}".split()[:share]) for p in parts)
    if inquiry.options:
        return Verdict(writing.choose(inquiry, lines, inquiry.options), evidence)
    reply = writing.generate(
        inquiry, Prompt(f"Outline:\n{lines}\n\nQuestion: {inquiry.question}", _SYSTEM), SUMMARY_TOKENS
    )
    sound = len(words(reply)) > 3 and supported(reply, lines, inquiry.question, paraphrase=True)
    return Verdict(reply if sound else listing, evidence)
