"""Joining words into utterances of about a sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vidclue.engines.vad import STEP_SECONDS
from vidclue.indexing.speech.voice import Voice, runs
from vidclue.records import Span, Utterance

LONGEST_SECONDS = 15.0
LONGEST_PAUSE = 2.0

_FULL_STOP = re.compile(r"""[.!?…。！？؟।]["'”’»」)\]]*$""")
_ABBREVIATION = re.compile(r"(?:^|[\s.(])(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Sr|Sra|Jr|Mt|Mme|vs|v|Nr|e\.g|i\.e|bzw|ca)\.$")
_CLAUSE_END = tuple(",;:，、；：—")
_CLAUSE_BONUS = 0.5
_BEFORE_WORD, _AFTER_WORD = 0.15, 0.3
_SNAP = 0.7


def ends_sentence(text: str, following: str) -> bool:
    goes_on = following.lstrip()[:1].islower()
    return bool(_FULL_STOP.search(text)) and not _ABBREVIATION.search(text) and not goes_on


def sentences(words: Sequence[Utterance], voice: Voice) -> list[Utterance]:
    groups: list[list[Utterance]] = []
    for word in words:
        if not groups or _parts(groups[-1][-1], word):
            groups.append([])
        groups[-1].append(word)
    pieces = [piece for group in groups for piece in _shorten(group)]
    texts = ("".join(word.text for word in piece).strip() for piece in pieces)
    return [
        Utterance(round(span.start, 2), round(span.end, 2), text, piece[0].language)
        for piece, text, span in zip(pieces, texts, _extents(pieces, voice), strict=True)
        if any(character.isalnum() for character in text)
    ]


def _parts(word: Utterance, following: Utterance) -> bool:
    long_pause = following.start - word.end > LONGEST_PAUSE
    return long_pause or word.language != following.language or ends_sentence(word.text, following.text)


def _shorten(words: Sequence[Utterance]) -> Iterator[Sequence[Utterance]]:
    """Cut a long sentence where it pauses most, after a clause if possible, and away from its ends."""
    whole = Span(words[0].start, words[-1].end)
    if whole.seconds <= LONGEST_SECONDS - 1 or len(words) == 1:
        yield words
        return
    merits = [
        after.start - word.end + _CLAUSE_BONUS * word.text.endswith(_CLAUSE_END) - abs(word.end - whole.middle) / 10
        for word, after in pairwise(words)
    ]
    cut = 1 + merits.index(max(merits))
    yield from _shorten(words[:cut])
    yield from _shorten(words[cut:])


def _extents(pieces: Sequence[Sequence[Utterance]], voice: Voice) -> Iterator[Span]:
    """A word is timed somewhere within its sound. The voice detector knows better where speech starts and stops."""
    stretches = [Span(voice.time(first), voice.time(last)) for first, last in runs(voice.spoken)]

    def stretch_at(time: float) -> Span:
        return max(stretches, key=lambda stretch: stretch.overlap(Span(time, time + STEP_SECONDS)))

    previous = voice.start
    limits = [piece[0].start for piece in pieces[1:]] + [voice.end]
    for piece, limit in zip(pieces, limits, strict=False):
        first, last = piece[0].start, piece[-1].end
        onset, offset = stretch_at(first).start, stretch_at(last).end
        start = max(previous, onset if first - onset <= _SNAP else first - _BEFORE_WORD)
        end = min(limit, offset if offset - last <= _SNAP else last + _AFTER_WORD)
        previous = max(end, start + STEP_SECONDS)
        yield Span(start, previous)
