"""From subtitle cues, with their markup, to who said what."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vidclue.records import Span, Utterance

_DRAWING = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}[^{]*")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]*)>")
_MARKUP = re.compile(r"\{\\[^{}]*\}|</?(?:[a-zA-Z]+(?:[.\s][^<>]*)?|[\d:.]+)>")
_DIALOGUE_MARK = re.compile(r"^(?:>>+|[-–](?!\d))\s*")
_LABEL = re.compile(r"([^\W\d][\w.'’-]*(?: [\w.'’()-]+){0,3}): (.+)")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_ROLLING_GAP = 0.05


@dataclass(frozen=True, slots=True)
class Cue(Span):
    markup: str
    speaker: str


def spoken_lines(cues: Sequence[Cue]) -> tuple[Utterance, ...]:
    """One utterance for each speaker in each cue, as plain text, in time order."""
    timed = sorted((cue for cue in cues if cue.end > max(0, cue.start)), key=lambda cue: cue.start)
    rows = [list(_rows(cue)) for cue in timed]
    names = _names([text for cue_rows in rows for _, text in cue_rows], len(timed))
    lines: list[Utterance] = []
    for index, cue in enumerate(timed):
        fresh = rows[index]
        if index and cue.start - timed[index - 1].end <= _ROLLING_GAP:
            fresh = fresh[_carried_over(rows[index - 1], fresh, cue.start < timed[index - 1].end) :]
        turns: list[tuple[str, list[str]]] = []
        for speaker, text in fresh:
            if (label := _LABEL.fullmatch(text)) and label[1] in names and not speaker:
                speaker, text = label[1], label[2]
            if not turns or speaker not in ("", turns[-1][0]):
                turns.append((speaker, []))
            turns[-1][1].append(text)
        lines += [Utterance(max(0.0, cue.start), cue.end, " ".join(texts), speaker=who) for who, texts in turns]
    return tuple(lines)


def _rows(cue: Cue) -> Iterator[tuple[str, str]]:
    """Each row on the screen that says something, with its speaker if the markup names one."""
    markup = _DRAWING.sub("", cue.markup).replace("\\h", " ")
    for row in re.split(r"\\[Nn]|[\r\n]|(?=<v[\s.])", markup):
        voice = _VOICE.search(row)
        text = _DIALOGUE_MARK.sub("", _plain(row))
        if any(character.isalnum() for character in text):
            yield _plain(voice[1] if voice else cue.speaker), text


def _plain(markup: str) -> str:
    return " ".join(_INVISIBLE.sub("", html.unescape(_MARKUP.sub("", markup))).split())


def _names(rows: Sequence[str], cues: int) -> set[str]:
    """What stands before a colon is a speaker if it is in capitals, if it recurs, or if most cues have such a label."""
    counts = Counter(label[1] for row in rows if (label := _LABEL.fullmatch(row)))
    usual = counts.total() > max(1, cues / 2)
    return {name for name, count in counts.items() if usual or name.isupper() or (count > 2 and name.istitle())}


def _carried_over(before: Sequence[tuple[str, str]], rows: Sequence[tuple[str, str]], overlapping: bool) -> int:
    """Rolling captions begin with the last rows of the cue before, and styled ones stack the same cue in layers."""
    if rows == before and len(rows) == 1 and not overlapping:
        return 0  # Said twice.
    return next((count for count in range(min(len(before), len(rows)), 0, -1) if before[-count:] == rows[:count]), 0)
