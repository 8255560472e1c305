"""Fill in what a follow-up question leaves to the conversation."""

import re
from collections.abc import Sequence

from vidclue.answering.facets import scene
from vidclue.indexing.words import keywords, names
from vidclue.records import Answer, clock

_PERSON = re.compile(r"\b(?:(he|she|him|they|them)|(his|their)|(her))\b(?! says?\b)", re.IGNORECASE)
_THING = re.compile(r"\b(?:(it|that(?= *[?.]| *$| (?:is|was|cost|mean|happen)))|(its))\b", re.IGNORECASE)
_NEXT = re.compile(
    r"^(?:and )?(?:then(?: what)?|what(?:'s| \w+){0,3} (?:next|then|afterwards))\W*$|\bafter (?:that|this)\W*$",
    re.IGNORECASE,
)
_PREVIOUS = re.compile(r"\bbefore (?:that|this)\W*$", re.IGNORECASE)
_ELLIPSIS = re.compile(
    r"^(?:and |(?:and )?(?:what|how) about )(?!(?:what|who|when|where|why|how|which)\b)(.+?)\W*$", re.IGNORECASE
)
_BARE = re.compile(r"^(?:and )?(why|when|where|how|who|how so|by whom)\W*$", re.IGNORECASE)


def resolve(question: str, history: Sequence[Answer]) -> str:
    """The question as it would be asked by itself. One that needs nothing from the history comes back unchanged."""
    if not history:
        return question
    last, question = history[-1], question.strip()
    cited = last.citations[0] if last.citations else None
    if cited and (_NEXT.search(question) or _PREVIOUS.search(question)):
        start = max(0, cited.start - 12) if _PREVIOUS.search(question) else cited.end + 1
        verb = "is said" if cited.source == "speech" else "is shown"
        return f"What {verb} between {clock(start)} and {clock(start + 11)}?"
    subject = _subject(last)
    if found := _BARE.search(question):
        return f"{found[1].capitalize()} {re.sub(r'^(?:who|what|when|where|why|how) ', '', last.question, flags=re.I)}"
    if found := _ELLIPSIS.search(question):
        return last.question.replace(subject, found[1]) if subject else f"{last.question} {found[1]}"
    if names(question.partition(" ")[2]) and len(keywords(question)) > 3:
        return question
    person = next(iter(names(last.text or "")), "") if re.match(r"who\b", last.question, re.IGNORECASE) else ""
    question = _PERSON.sub(lambda m: _refer(m, person or subject, bool(m[2] or (m[3] and _possessive(m)))), question, 1)
    return _THING.sub(lambda m: _refer(m, subject, bool(m[2])), question, 1)


def _refer(pronoun: re.Match[str], referent: str, possessive: bool) -> str:
    return (referent + "'s" * possessive) if referent else pronoun[0]


def _possessive(her: re.Match[str]) -> bool:
    return bool(keywords(her.string[her.end() :].strip().partition(" ")[0]))


def _subject(last: Answer) -> str:
    """What the last question was about: a name in it, or else its first noun phrase."""
    if named := names(last.question.partition(" ")[2]):
        return named[0]
    found = re.search(r"\b(?:the|an?) ([\w-]+)(?: ([\w-]+))?", scene(last.question), re.IGNORECASE)
    if found is None:
        return ""
    # The word that ends a question is usually its verb: "how much does the rocket weigh?".
    ends = found.end() == len(found.string) and re.search(r"\b(?:does|do|did)\b|(?:ed|ing)\W*$", last.question)
    return found[0] if found[2] and keywords(found[2]) and not ends else found.string[found.start() : found.end(1)]
