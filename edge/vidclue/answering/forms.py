"""Questions about the order and number of events, which are settled on the timeline and not by a model."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from vidclue.answering.moments import RECORDING


@dataclass(frozen=True, slots=True)
class When:
    event: str
    which: Literal["every", "first", "last"]


@dataclass(frozen=True, slots=True)
class Count:
    event: str


@dataclass(frozen=True, slots=True)
class Length:
    """How long an event goes on. Without one, it is the recording's own length."""

    event: str


@dataclass(frozen=True, slots=True)
class Beside:
    """`asked` is the question without its anchor: "what does she pick up?"."""

    anchor: str
    direction: Literal[-1, 1]
    asked: str


@dataclass(frozen=True, slots=True)
class Order:
    """Which event is the first or the last, or how they all follow. Without `events`, the options are the events."""

    events: tuple[str, ...]
    which: Literal["first", "last", "all"]


@dataclass(frozen=True, slots=True)
class Compare:
    """Whether one event comes before or after another. A `claim` is the direction that the question supposes."""

    event: str
    other: str
    claim: Literal[-1, 1] | None


Form: TypeAlias = When | Count | Length | Beside | Order | Compare

SAYING = (
    r"(?:mention(?:s|ed)?|say|says|said|(?:talk(?:s|ed)?|sp(?:eaks?|oke|oken)) (?:about|of)|discuss(?:es|ed)?|"
    r"explain(?:s|ed)?|(?:brings?|brought|comes?|came) up|refer(?:s|red)? to|cover(?:s|ed)?|heard?)"
)
_SHOWING = (
    r"(?:appear(?:s|ed)?|shown|(?:show(?:s|ed)?|turn(?:s|ed)?) up|shows?|seen?|visible|displayed|pictured|"
    r"happens?|occurs?|takes? place|comes?(?: on)?|on(?: the)? screen)"
)
_PIECE = r"(?:scene|shot|clip|segment|slide|footage|frame|image|picture|topic|section|part|moment|bit)s?"
_PLAYBACK = (
    rf"\b(?:{SAYING}|{RECORDING}|shown|we see|seen|visible|screen|timestamp|(?:scene|shot|clip|slide|topic)s?)\b"
)
_PERHAPS_PLAYBACK = r"\b(?:appears?|happens|comes|precedes|follows)\b"
_SUBJECT = r"(?:(?:he|she|they|we|i|you|it|someone|anyone|the (?:speaker|presenter|lecturer|host|narrator|video)) )"
_AUXILIARY = r"(?:(?:does|do|did|is|are|was|were|has|have|can|will) )"
_FIRST = r"(?:first|earliest|earlier|soonest|before (?:all )?(?:the )?(?:others|rest))"
_LAST = r"(?:last|latest|later|final(?:ly)?|at the (?:very )?end|after (?:all )?(?:the )?(?:others|rest))"
_BEFORE = r"(?:before|prior to|ahead of|earlier than|preced(?:es?|ed|ing)|lead(?:s|ing)? (?:up to|into))"
_AFTER = r"(?:after|(?<!the )follow(?:s|ed|ing)?(?! by)|later than|subsequent to|succeeds)"
_CLOSELY = r"(?:(?:just|right|immediately|directly|shortly|straight|next) )?"

_COUNT = r"\b(?:how many (?:\w+ )?times|how often|on how many occasions|(?:count|number of) (?:the |of )*times)\b(.+)"
_PASSING = (
    r"^how many (.+?) (?:(?:go|went|come|came|drive|drove|walk(?:ed)?) (?:by|past|through|in)|pass(?:ed)?(?: by)?)"
)
_PASSING += rf"(?: the (?:camera|gate|door)| in {RECORDING})?\W*$"
_LENGTH = (
    rf"^(?:for )?how (?:long|many (?:hours|minutes|seconds)(?: long)?) {_AUXILIARY}"
    rf"(?:{RECORDING}(?: last| run| take)?$|(.+) (?:last|go on|continue|(?:stay|remain)\b.*)(?: for)?$|"
    rf"(.+\b(?:{SAYING}|{_SHOWING}|{_PIECE})\b.*))|^what(?:'s| is) the (?:length|duration) of {RECORDING}$"
)
_WHEN = (
    rf"^(?:when|at (?:what|which) (?:point|time(?! of)|timestamp|minute|moment)|what time(?! of)|"
    rf"how far in(?:to {RECORDING})?|(?:in )?which part|where(?= in {RECORDING}| {_AUXILIARY}.*\b{SAYING})|"
    rf"(?:find|show me|take me to|jump to|list) (?:the|every|all(?: the)?) (?:(?=first|last)|(?:{_PIECE}|times?) ))(.+)"
)


def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE)


def about_playback(question: str) -> bool:
    """Whether "before" and "when" mean the player's clock, as they do not in "what did he write after the war?"."""
    return bool(_search(_PLAYBACK, question) or _search(_PASSING, question))


def perhaps_about_playback(question: str) -> bool:
    """The wording of "what happens after the cell divides?" may ask what a lecture says, or what a film shows next."""
    return _search(_PERHAPS_PLAYBACK, question) is not None


def event(phrase: str) -> str:
    """What to look for, without the words that only say that it is shown or said."""
    for scaffold in (
        rf"\b(?:in|of|during|throughout) {RECORDING}",
        rf"^(?:that |where |when |in which |with )?{_AUXILIARY}?",
        r"\b(?:for )?the (?:first|last) time\b|\b(?:first|last)\b(?= *$| " + rf"(?:{SAYING}|{_SHOWING}))",
        rf"^{_AUXILIARY}?{_SUBJECT}?(?:{SAYING}|{_SHOWING})\b|^.*?\b{SAYING} (?=\S)",
        rf"^(?:the|a|an) (?:{_PIECE}|one) (?:of|with|showing|where|about|in which|when|on)\b",
        r"^the (?:word|phrase|name)\b",
        rf"\b(?:(?:is|are|was|were|gets?|can be) )?(?:{SAYING}|{_SHOWING}|scene|shot|clip)$",
    ):
        phrase = re.sub(scaffold, "", phrase.strip(" ,?.!:"), flags=re.IGNORECASE)
    return " ".join(phrase.strip(" ,?.!:\"“”'").split())


def which_end(text: str) -> Literal["first", "last"] | None:
    return "first" if _search(rf"\b{_FIRST}\b", text) else "last" if _search(rf"\b{_LAST}\b", text) else None


def _direction(word: str) -> Literal[-1, 1]:
    return -1 if _search(rf"^{_BEFORE}$", word) else 1


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(event, re.split(r",? (?:or|and) |, ", text))))


def form(question: str, has_options: bool) -> Form | None:
    text = question.strip(" ?.!")
    if found := _search(_COUNT, text) or _search(_PASSING, text):
        return Count(event(found[1]))
    if found := _search(_LENGTH, text):
        return Length(event(found[1] or found[2] or ""))
    if found := _search(
        rf"^{_AUXILIARY}(.+?) {_CLOSELY}(before or after|after or before|{_BEFORE}|{_AFTER}) (.+)", text
    ):
        return Compare(event(found[1]), event(found[3]), None if " or " in found[2] else _direction(found[2]))
    if (found := _search(_WHEN, text)) and not _search(r"^when [^,]+, (?:what|who|which|where|how)", text):
        return When(event(found[1]), which_end(found[1]) or "every")
    return _order(text, has_options) or _beside(text)


def _order(text: str, has_options: bool) -> Order | None:
    head, listed = found.groups() if (found := _search(r"^([^,:]+)[,:] (.+ (?:or|and) .+)", text)) else (text, "")
    if _search(r"\b(?:what|which|correct|right|chronological|in) (?:is the )?(?:order|sequence)\b", head):
        return Order(_listed(listed), "all") if listed or has_options else None
    # "The first man" describes a subject. Only a "first" that goes with the verb asks for an order.
    ranked = rf"(?:{_FIRST}|{_LAST})"
    asks = _search(rf"\b{ranked}(?: of all| in {RECORDING})?$|\b{ranked} (?:{_PIECE}|thing|one|event|to)\b", head)
    which = which_end(asks.group()) if asks else None
    if which and (listed or has_options) and not _search(rf"\b(?:{_BEFORE}|{_AFTER}) (?!(?:all|the others))", head):
        return Order(_listed(listed), which)
    return None


def _beside(text: str) -> Beside | None:
    if found := _search(r"^(?:what|which \w+) (?:is|are) (.+) (followed|preceded) by$", text):
        return Beside(event(found[1]), 1 if found[2] == "followed" else -1, "What is shown?")
    if found := _search(rf"^{_CLOSELY}({_BEFORE}|{_AFTER}|once) (.+?),? ((?:what|who|which|where|how)\b[^,]*)$", text):
        return Beside(event(found[2]), _direction(found[1]), found[3] + "?")
    if found := _search(rf"^(.+?) {_CLOSELY}({_BEFORE}|{_AFTER}|once) (.+)$", text):
        return Beside(event(found[3]), _direction(found[2]), found[1] + "?")
    return None
