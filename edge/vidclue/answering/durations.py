"""Lengths of time as people write them: 1:02:03, 1m30s, "two and a half minutes"."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS.split())
}
_VAGUE = {"a couple of": 2, "a few": 3, "few": 3, "half an": 0.5, "half a": 0.5, "half": 0.5, "an": 1, "a": 1}
_VAGUE |= {"a quarter of an": 0.25, "three quarters of an": 0.75}
_UNITS = {
    3600: "hours? hrs? h stunden? heures? horas?",
    60: "minutes? mins? m minuten minutos?",
    1: "seconds? secs? s sekunden? secondes? segundos?",
}

_SPELLED = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
COUNT = rf"(?:\d+(?:\.\d+)?|(?:(?:a|{_SPELLED}) hundred(?: and)? ?)?(?:{_SPELLED})(?:[- ](?:{_SPELLED}))?\b)"
UNIT = rf"(?:{'|'.join(name for names in _UNITS.values() for name in names.split())})(?![^\W\d])"
_VAGUE_COUNT = rf"(?:{'|'.join(sorted(_VAGUE, key=len, reverse=True))})(?=[- ])"
_HALF = " and a half"
_AMOUNT = rf"({COUNT}|{_VAGUE_COUNT})({_HALF})?[- ]?({UNIT})({_HALF})?"
_BARE_AMOUNT = re.sub(r"\((?!\?)", "(?:", _AMOUNT)

STAMP = r"(?<![\d:.])\d{1,3}(?::[0-5]\d){1,2}(?:\.\d+)?(?![\d:]| ?(?:[ap]\.?m\b|o'clock))"
DURATION = rf"\b{_BARE_AMOUNT}(?:(?:,? and |,? )?{_BARE_AMOUNT})*(?: ?[0-5]?\d\b(?![:.]\d))?"
"""These two are patterns without groups, to be matched without regard to case."""


def count(text: str) -> float:
    text = text.lower()
    if text in _VAGUE:
        return _VAGUE[text]
    if text[0].isdigit():
        return float(text)
    total = 0
    for word in re.split(r"[- ]+", text):
        total = max(total, 1) * 100 if word == "hundred" else total + NUMBER_WORDS.get(word, 0)
    return total


def unit(text: str) -> int:
    return next(size for size, names in _UNITS.items() if re.fullmatch(names.replace(" ", "|"), text, re.IGNORECASE))


def seconds(text: str) -> float:
    """The length of a `STAMP` or a `DURATION`."""
    if ":" in text:
        return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))
    total, size, rest = 0.0, 1, text
    for amount in re.finditer(_AMOUNT, text, re.IGNORECASE):
        size = unit(amount[3])
        total += (count(amount[1]) + (0.5 if amount[2] or amount[4] else 0)) * size
        rest = text[amount.end() :].strip()
    # "2 minutes 30" leaves the next smaller unit unsaid.
    return total + (float(rest) * size / 60 if rest else 0)
