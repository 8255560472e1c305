"""Merge the spellings of one name: slides spell what speech only sounds out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process

from vidclue.indexing.passages import Draft
from vidclue.indexing.words import FUNCTION_WORDS, WORD, fold, likeness, name_spans, names, sound, sounds_alike, words

WHILE_SHOWN = 0.6
"""The likeness that a heard name also needs, to be taken for one that is on screen at that moment."""
ELSEWHERE = 0.85
"""The same, for one that is on screen at some other time."""
SHORTEST = 5


def respell(text: str, spellings: Sequence[str], threshold: float, settled: frozenset[str] = frozenset()) -> str:
    """Put `spellings` in place of the names in `text` that sound like them, unless all their words are `settled`."""
    for start, end in reversed(name_spans(text)):
        tokens = [token.span() for token in WORD.finditer(text, start, end)]
        runs = [(left, right) for at, (left, _) in enumerate(tokens) for _, right in tokens[at : at + 4]]
        fits = [
            (likeness(text[left:right], spelling), right - left, left, spelling)
            for left, right in runs
            if right - left >= SHORTEST and words(text[left:right])[0] not in FUNCTION_WORDS
            for spelling, _, _ in process.extract(text[left:right], spellings, scorer=fuzz.ratio, score_cutoff=50)
            if sounds_alike(text[left:right], spelling)
        ]
        # The longest fit wins, so that a surname which is spelled right does not shield a first name which is not.
        fits = [fit for fit in fits if fit[0] >= threshold]
        if fits:
            _, length, left, spelling = max(fits, key=lambda fit: (len(fit[3]), fit[0]))
            heard = text[left : left + length]
            if not settled.issuperset(words(heard)) and not _differ_in_ending(heard, spelling):
                text = text[:left] + spelling + text[left + length :]
    return text


def _differ_in_ending(one: str, other: str) -> bool:
    """Norman and Normans, or Austria and Austrian, are two words and not two spellings."""
    shorter, longer = sorted((fold(one), fold(other)), key=len)
    return longer.startswith(shorter) or longer.endswith(" " + shorter)


def spell_from_screen(speech: Sequence[Draft], screen: Sequence[Draft]) -> list[Draft]:
    shown = {draft: [name for name in names(draft.text) if len(name) >= SHORTEST] for draft in screen}
    everywhere = sorted({name for found in shown.values() for name in found})
    settled = frozenset(word for draft in screen for word in words(draft.text))
    by_minute = defaultdict(list)
    for draft in screen:
        for minute in range(int(draft.start // 60), int(draft.end // 60) + 1):
            by_minute[minute].append(draft)
    spelled = []
    for said in speech:
        here = [name for draft in by_minute[int(said.middle // 60)] if draft.overlap(said) > 0 for name in shown[draft]]
        text = respell(respell(said.text, here, WHILE_SHOWN, settled), everywhere, ELSEWHERE, settled)
        spelled.append(replace(said, text=text))
    return spelled


def key(name: str) -> str:
    """What the spellings of a name have in common, in this video and in any other.

    A short name has too few consonants to tell it from others by sound, so it must match by letter.
    """
    letters = "".join(words(name))
    return sound(name) if len(sound(name)) >= 6 and letters.isascii() and letters.isalpha() else letters


def best_spellings(found: Sequence[tuple[str, bool]]) -> dict[str, str]:
    """For each key, the commonest spelling among (name, whether it was on screen). Written beats heard."""
    counts = Counter(found)
    return {key(name): name for name, _ in sorted(counts, key=lambda entry: (entry[1], counts[entry]))}
