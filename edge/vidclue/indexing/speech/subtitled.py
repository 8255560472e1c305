"""Choosing among a recording's subtitles, and making utterances of them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from vidclue.errors import MediaError
from vidclue.indexing.speech.sentences import LONGEST_PAUSE, LONGEST_SECONDS, ends_sentence
from vidclue.media.recording import Recording
from vidclue.media.sidecars import sidecars
from vidclue.media.subtitles import Subtitles, read_embedded, read_sidecar
from vidclue.records import Span, Utterance

_SOUND_EFFECT = re.compile(r"[\[(（][^\[\]()]*[\])）]")


def find_subtitles(recording: Recording, span: Span) -> tuple[list[Subtitles], list[str]]:
    """Sidecars before embedded tracks, and a note for each file that cannot be read."""
    found, notes = [], []
    for path in sidecars(recording.path):
        try:
            found.append(read_sidecar(path, recording.path))
        except MediaError as error:
            notes.append(f"Subtitles not used: {error}")
    found += read_embedded(recording, span)
    return [replace(each, language=language_code(each.language)) for each in found if each.lines], notes


def choose(choices: Sequence[Subtitles], spoken_language: Callable[[], str]) -> list[Utterance]:
    """The lines of the subtitles that are nearest to what is said: whole ones, in the language of the speech."""
    whole = [each for each in choices if not each.forced] or choices
    if not whole:
        return []
    language = spoken_language() if len({each.language for each in whole}) > 1 else ""
    best = min(whole, key=lambda each: (each.language != language, each.language != ""))
    return [replace(line, language=best.language) for line in best.lines]


def language_code(tag: str) -> str:
    """`de` for `ger`, `deu` or `de-AT`. Empty for a tag that names no language."""
    if not tag:
        return ""
    import langcodes  # Only recordings with tagged tracks pay for loading its tables.

    return (langcodes.get(tag).language or "") if langcodes.tag_is_valid(tag) else ""


def covers_speech(line: Utterance) -> bool:
    return not _SOUND_EFFECT.fullmatch(line.text)


def join_fragments(lines: Sequence[Utterance]) -> list[Utterance]:
    """Cues are cut to fit the screen. Join those that only together make a sentence."""
    joined: list[Utterance] = []
    for line in lines:
        if joined and _goes_on(joined[-1], line):
            last = joined[-1]
            joined[-1] = replace(last, end=max(last.end, line.end), text=f"{last.text} {line.text}")
        else:
            joined.append(line)
    return joined


def _goes_on(line: Utterance, following: Utterance) -> bool:
    return (
        (following.text[0].islower() or line.text.endswith(","))
        and not ends_sentence(line.text, "")
        and following.speaker in ("", line.speaker)
        and following.start - line.end <= LONGEST_PAUSE
        and following.end - line.start <= LONGEST_SECONDS
    )
