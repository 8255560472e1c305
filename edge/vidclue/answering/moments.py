"""Find the moment or range of the recording that a question names."""
# ruff: noqa: E501  (the grammar reads best with one rule a line)

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from vidclue.answering.durations import COUNT, DURATION, STAMP, UNIT, count, seconds, unit
from vidclue.records import Span

RECORDING = (
    r"(?:the|this|that) (?:whole |entire )?(?:video|clip|recording|footage|film|movie|reel|talk|lecture|meeting|"
    r"presentation|call|stream|episode|podcast|webinar|session|interview|audio|file)\b"
)
EDGE_SECONDS = 20.0
"""How much of a long recording counts as "the start" or "the end"."""

_OF_IT = rf"(?: (?:of|into|in|through) {RECORDING}|(?! of\b))"
_TIME = rf"(?:{STAMP}|{DURATION})"
_ABOUT = r"(?:(?:at|around|about|near|roughly|approximately|exactly|t ?=) ?)"
_IN = rf"(?: (?:into|in|through) {RECORDING}| (?:in|into it)\b(?! (?:the|an?)\b)| from the (?:start|beginning))"
_MARKED = rf"(?:the )?({_TIME})(?:[- ](?:mark|point)\b|{_IN})"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PARTS = {"half": 2, "third": 3, "quarter": 4}

Place: TypeAlias = Callable[[re.Match[str], float], Span]
"""From a phrase and the length of the recording, to the range that it names."""


@dataclass(frozen=True, slots=True)
class TimePhrase:
    match: re.Match[str]
    place: Place
    certain: bool
    """False for wording that may be about the subject instead, such as "what goes off after ten minutes?"."""

    @property
    def text(self) -> str:
        return self.match.group().strip()

    def span(self, duration: float) -> Span:
        """An instant has no length."""
        return self.place(self.match, duration)

    def replaced(self, by: str = "") -> str:
        """The question with something else in the phrase's place."""
        question = self.match.string
        joined = f"{question[: self.match.start()]} {by} {question[self.match.end() :]}"
        return re.sub(r"\s+(?=[?,.]|\s)", "", joined).strip(" ,")


def _instant(time: float) -> Span:
    return Span(time, time)


def _between(found: re.Match[str], _: float) -> Span:
    """In "2 to 4 minutes", the first time takes the unit of the second."""
    first, second = found[1], found[2]
    shared = re.search(rf"(?<![^\W\d]){UNIT}", second, re.IGNORECASE)
    bare = re.fullmatch(COUNT, first, re.IGNORECASE)
    start = count(first) * (unit(shared.group()) if shared else 60) if bare else seconds(first)
    return Span(*sorted((start, seconds(second))))


def _length(text: str) -> float:
    return unit(text) if re.fullmatch(UNIT, text, re.IGNORECASE) else seconds(text)


def _part(found: re.Match[str], duration: float) -> Span:
    parts = _PARTS[found[2].lower()]
    place = _ORDINALS.index(found[1].lower()) if found[1].lower() in _ORDINALS else parts - 1
    return Span(duration * place / parts, duration * (place + 1) / parts)


def _nth_minute(found: re.Match[str], _: float) -> Span:
    place = _ORDINALS.index(found[1].lower()) + 1 if found[1].isalpha() else int(found[1][:-2])
    return Span(60 * (place - 1), 60 * place)


def _edge(duration: float) -> float:
    return min(EDGE_SECONDS, duration / 10)


_START = r"(?:start|beginning|outset|opening)"
_NOT_FOLLOWED = r"(?= *[?.,]| *$| (?:what|who|which|where|how|is|are|does|do)\b)"
_GRAMMAR: list[tuple[str, Place, bool]] = [
    (rf"\b(?:between|from) (?:the )?({_TIME}|{COUNT}) ?(?:and|to|until|till|through|-|–) ?(?:the )?({_TIME})(?: marks?)?", _between, True),
    (rf"({STAMP}) ?(?:-|–|to) ?({STAMP})", _between, True),
    (rf"\b(?:(?:in|between|from|during) )?minutes? ({COUNT}) ?(?:and|to|-|–) ?(?:minute )?({COUNT})", lambda m, _: Span(60 * count(m[1]), 60 * count(m[2])), True),
    (rf"\b(?:\w+in |in |during |over |for )?the (?:first|opening|initial) ({DURATION}|{UNIT}){_OF_IT}", lambda m, _: Span(0, _length(m[1])), True),
    (rf"\b(?:\w+in |in |during |over |for )?the (?:last|final|closing) ({DURATION}|{UNIT}){_OF_IT}", lambda m, d: Span(max(0, d - _length(m[1])), d), True),
    (rf"\b(?:in |during )?the (first|second|third|fourth|last|final) (half|third|quarter) of {RECORDING}", _part, True),
    (r"\b(?:in|during) the (first|second|last) (half)\b(?! of)", _part, False),
    (rf"{_ABOUT}*({DURATION}) (?:before|from) the end{_OF_IT}", lambda m, d: _instant(max(0, d - seconds(m[1]))), True),
    (rf"(?<!right )(?<!just )\b(?:after|past|since|from) (?:{_MARKED}|({STAMP}))(?: on(?:wards?)?\b)?", lambda m, d: Span(seconds(m[1] or m[2]), d), True),
    (rf"(?<!right )(?<!just )\b(?:before|until|up to) (?:{_MARKED}|({STAMP}))", lambda m, _: Span(0, seconds(m[1] or m[2])), True),
    (rf"\b(?:right|just) after ({STAMP})", lambda m, _: Span(seconds(m[1]), seconds(m[1]) + 10), True),
    (rf"\b(?:right|just) before ({STAMP})", lambda m, _: Span(max(0, seconds(m[1]) - 10), seconds(m[1])), True),
    (rf"(?:\b{_ABOUT})*{_MARKED}", lambda m, _: _instant(seconds(m[1])), True),
    (rf"(?:\b{_ABOUT})*(?:time(?:stamp|code)? )?({STAMP})", lambda m, _: _instant(seconds(m[1])), False),
    (rf"\b(?:{_ABOUT}|in )+(minute|second) ({COUNT})(?:,? (?:and )?second ({COUNT}))?", lambda m, _: _instant(unit(m[1]) * count(m[2]) + count(m[3] or "0")), True),
    (rf"\b(?:in|at|during) the (\d+(?:st|nd|rd|th)|{'|'.join(_ORDINALS)}) minute{_OF_IT}", _nth_minute, False),
    (rf"\b(?:{_ABOUT}+|after )({DURATION})(?:{_NOT_FOLLOWED}| of {RECORDING})", lambda m, _: _instant(seconds(m[1])), False),
    (rf"\b{_ABOUT}*(?:half-?way|midway)(?: (?:through|in)\b)?(?: {RECORDING}|{_NOT_FOLLOWED})|\b(?:in|at) the mid(?:dle|point) of {RECORDING}", lambda _, d: _instant(d / 2), True),
    (rf"\b(?:at|in|near|towards?) the (?:very )?{_START}{_OF_IT}|\b{RECORDING} (?:start|begin|open)(?: with)?(?=\?|$)|\bthe (?:very )?(?:first|opening) (?:thing|scene|shot|frame|slide|words?)\b(?! (?:of|after|with))", lambda _, d: Span(0, _edge(d)), False),
    (rf"\b(?:at|near|towards?) the (?:very )?end\b{_OF_IT}|\b{RECORDING} (?:end|finish|close)(?: with)?(?=\?|$)|\bthe (?:very )?(?:last|final|closing) (?:thing|scene|shot|frame|slide|words?)\b(?! (?:of|before|with))", lambda _, d: Span(d - _edge(d), d), False),
]  # fmt: skip
_RULES = [(re.compile(pattern, re.IGNORECASE), place, certain) for pattern, place, certain in _GRAMMAR]


def time_phrase(question: str) -> TimePhrase | None:
    for pattern, place, certain in _RULES:
        if found := pattern.search(question):
            return TimePhrase(found, place, certain)
    return None
