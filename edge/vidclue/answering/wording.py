"""What kind of reply a question's wording calls for."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from vidclue.answering.forms import SAYING
from vidclue.answering.moments import RECORDING
from vidclue.indexing.words import keywords, names, words

_ENGLISH = frozenset(
    {"what", "who", "which", "when", "where", "why", "how", "the", "is", "are", "does", "did", "of", "were", "with"}
)
_GENERAL = frozenset(
    words(
        """see seen show shows shown showing visible appear appears appearing happen happens happening going describe
        screen video clip footage recording scene shot frame picture image displayed depicted pictured look looks
        thing come comes next first last following moment point time playing occurs takes place tell exactly right
        say says said saying talk talks talking talked speak speaks speaking speaker presenter discuss discusses
        discussed discussing explain explains explained explaining mention mentioned covered topic quote heard slide
        title heading text written read summarise summarize summary recap overview subject topics subjects cover
        covers"""
    )
)


def _search(pattern: str, question: str) -> bool:
    return re.search(pattern, question.strip(), re.IGNORECASE) is not None


def is_english(question: str) -> bool:
    """A few bare keywords count as English."""
    found = words(question)
    return not _ENGLISH.isdisjoint(found) or (question.isascii() and len(found) < 4)


def is_yes_or_no(question: str) -> bool:
    opening = r"^(?:is|are|was|were|do|does|did|has|have|had|will|should|can(?! you (?:tell|explain|describe|list)))\b"
    return _search(opening, question) and not _search(r"\b(?:or|what|which|whom?|where|how)\b", question)


def asks_for_summary(question: str) -> bool:
    return is_open_ended(question) and _search(r"\b(?:summar|recap|overview)", question)


def asks_for_quote(question: str) -> bool:
    return _search(rf"^what .*\b{SAYING} about\b", question)


def asks_to_explain(question: str) -> bool:
    """Whether a name or a number would be too little of an answer."""
    opening = r"^(?:can you |please )?(?:explain|describe|summari[sz]e|compare|list|tell me about)"
    return _search(rf"{opening}|\b(?:difference between|in common|pros and cons)\b", question)


def wants_prose(question: str) -> bool:
    """Whether the answer may need a sentence, if no one phrase in the video gives it."""
    return asks_to_explain(question) or _search(r"^(?:why|how (?:do|does|did|is|are|can|should|to))\b", question)


def asks_what_is_absent(question: str) -> bool:
    """True of "which is not shown?", and not of "why did she not come?"."""
    shown = rf"(?:{SAYING}|appears?|shown|seen|visible|included|listed|featured|present|happens?|occurs?)"
    return _search(rf"^(?:which|what|who)\b.*(?:\bnot|\bnever|n't) (?:\w+ )?{shown}(?: in the \w+)?\??$", question)


def asks_for_writing(question: str) -> bool:
    """Whether it is about words or figures in the picture."""
    return _search(r"\b(?:written|reads?|printed|sign|label|plate|text|logo|badge|whiteboard|caption)\b", question)


def asks_who_spoke(question: str) -> bool:
    return _search(
        rf"^who (?:\w+ )?(?:{SAYING}|asks?|asked|suggest(?:s|ed)|propos(?:es|ed)|talking|speaking)\b", question
    )


def quoted_person(question: str) -> str | None:
    """The name in "what did Alice say about…?"."""
    found = re.search(
        rf"\b(?:does|did|has) (.+?) (?:{SAYING}|think|suggest|propose|claim)\b|according to (.+)", question
    )
    named = names(found[1] or found[2]) if found else []
    return named[0] if named else None


def asked_attribute(question: str) -> str:
    """What is wanted of the subject: "the budget" of a film, how "tall" it is, how many "seats", who "designed" it.

    "Which river" has none, since a text can name a river without that word.
    """
    found = re.search(
        r"\b(?:what|who)(?:'s| is| was| are| were) the (?:names? of the )?((?:[\w-]+ ){1,3}?)of\b"
        r"|\bhow (?:many|much) (\w+)|^how (\w+) (?:is|was|are|were)\b|^who (\w+ed)\b",
        question,
        re.IGNORECASE,
    )
    return found[found.lastindex or 0] if found else ""


def is_open_ended(question: str) -> bool:
    """Whether it asks what there is to see, and not about any one thing."""
    if _search(r"^(?:who|where|when|why|how many)\b", question):
        return False
    return _GENERAL.issuperset(keywords(re.sub(RECORDING, "", question, flags=re.IGNORECASE)))


def lettered(question: str, options: Sequence[str]) -> tuple[str, list[str]]:
    """A multiple-choice question as language models are trained on it, and the reply that picks each option."""
    letters = ascii_uppercase[: len(options)]
    choices = "\n".join(f"{letter}. {option}" for letter, option in zip(letters, options, strict=True))
    return f"Question: {question}\nChoices:\n{choices}\nAnswer with the letter.", [f" {letter}" for letter in letters]
