"""Rewrite a two-part question as the one-part question that is left once its first part is settled."""

import re

from vidclue.answering.lexicon import terms
from vidclue.indexing.words import keywords

_ASKS = re.compile(r"^(?:\w+ )?(?:which|who|whom|whose|when|where|why)\b|\b(?:what|how)\b|\bwhich\b|\bwhen\W*$", re.I)
_RELATIVE = r"(?:(?:(?:in|of|for|with|by|to|from) )?(?:who|whom|whose|that|which|where)|\w+ed by)"
_DESCRIPTION = re.compile(rf"\b(?:the|an?|another) (?:(?:(?!the )[\w-]+ ){{1,3}}?{_RELATIVE} .*|(?:[\w-]+ )?)$", re.I)
_STRANDED = re.compile(r"^ (?:for|with|at|to|from|by)\b(?=\W*$| \w+ed\b)")
_CONJUNCTION = re.compile(r",? (?:and|besides)(?: \w+)? $")


def remaining_question(question: str, settled: set[str], bridge: str) -> str | None:
    """The question with `bridge` in the place of the description that holds the `settled` terms.

    "Where is the firm that Ann works for based?" becomes "Where is Acme based?". None means that no such description
    can be cut out cleanly.
    """
    marked = [token for token in re.finditer(r"\S+", question) if settled.intersection(terms(token[0]))]
    asks = _ASKS.search(question)
    if not marked or not asks:
        return None
    start, end = marked[0].start(), marked[-1].end()
    if conjoined := _CONJUNCTION.search(question, 0, start):
        start, filler = conjoined.start(), ""
    elif described := _DESCRIPTION.search(question, 0, start):
        start, filler = described.start(), bridge
    else:
        return None
    head, tail = question[:start], _STRANDED.sub("", question[end:])
    kept = set(terms(f"{head} {tail}"))
    cuts_the_asking = start <= asks.end() + 1 and asks.start() < end
    if cuts_the_asking or not keywords(f"{head} {tail}") or (filler and not kept.isdisjoint(terms(bridge))):
        return None
    return f"{head}{filler}{tail}".rstrip(" ?") + "?"
