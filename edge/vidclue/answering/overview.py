"""Answer a question about the whole of a recording, or of a range, from all of its chapters."""

import math
from collections.abc import Sequence

from vidclue.answering import writing
from vidclue.answering.chapters import outline
from vidclue.answering.inquiry import Inquiry, Verdict
from vidclue.answering.looking import CAPTION_TOKENS
from vidclue.answering.support import supported
from vidclue.answering.wording import is_open_ended
from vidclue.engines.roles import Prompt
from vidclue.indexing.words import words
from vidclue.records import Chapter, clock

MOST_CHAPTERS = 12
SUMMARY_TOKENS = 64
_SYSTEM = "Answer the question about a video in two sentences, using only its outline, in the language of the question."


def overview(inquiry: Inquiry) -> Verdict:
    """The outline itself is the answer when it has the author's own titles, or the LLM has no time or strays."""
    budget = inquiry.budget
    worded = inquiry.open_passages.sum() >= inquiry.timeline.segments.within(inquiry.scope).sum() / 2
    captions = int(budget.left / (budget.cost("look") + budget.cost("describe", CAPTION_TOKENS / 2)))
    parts = [part for part in outline(inquiry, min(MOST_CHAPTERS, math.inf if worded else captions)) if part.citation]
    if not parts:
        return Verdict()
    chapters, evidence = [part.chapter for part in parts], tuple(part.citation for part in parts if part.citation)
    if inquiry.options:
        room = writing.room(inquiry, 1)
        return Verdict(writing.choose(inquiry, _lines(chapters, room), inquiry.options) if room else None, evidence)
    titles_will_do = is_open_ended(inquiry.question) and all(part.titled for part in parts)
    written = _written(inquiry, chapters) if worded and not titles_will_do else None
    listing = "; ".join(f"{clock(c.start)} {c.title if worded else c.summary.rstrip('.')}" for c in chapters)
    return Verdict(written or f"{listing}.", evidence)


def _lines(chapters: Sequence[Chapter], room: int) -> str:
    """Every chapter gets the same share of the room, so that the end is not what is cut."""
    share = max(4, room // len(chapters))
    return "\n".join("- " + " ".join(f"{chapter.title}: {chapter.summary}".split()[:share]) for chapter in chapters)


def _written(inquiry: Inquiry, chapters: Sequence[Chapter]) -> str | None:
    if not (room := writing.room(inquiry, SUMMARY_TOKENS)):
        return None
    lines = _lines(chapters, room)
    prompt = Prompt(f"Outline:\n{lines}\n\nQuestion: {inquiry.question}", _SYSTEM)
    reply = writing.generate(inquiry, prompt, SUMMARY_TOKENS)
    return reply if len(words(reply)) > 3 and supported(reply, lines, inquiry.question, paraphrase=True) else None
