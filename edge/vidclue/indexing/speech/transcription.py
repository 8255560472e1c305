"""Packing speech into full windows, transcribing them, and going back for whatever the recognizer skipped."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from vidclue.engines.speech import CLIP_SECONDS, Heard, SpeechRecognizer, Word
from vidclue.engines.vad import STEP_SECONDS
from vidclue.indexing.speech.voice import Mask, Steps, Voice, quietness, runs, steps, widen
from vidclue.profile.speech import SpeechSettings
from vidclue.records import Span, Utterance

_WINDOW = int(CLIP_SECONDS / STEP_SECONDS)
_SECOND = steps(1)
_WORST_CUT = 1.5
_PADDING = 0.4
"""The silence kept on each side of speech. Whisper punctuates by the pauses."""
_WORD_REACH = 0.5
_SHORTEST_SKIP = 1.0
_DIGIT_SECONDS = 0.45
_RETRIES = 2
_CHANGE_REACH = steps(3.5)


def transcribe(
    voice: Voice, wanted: Mask, recognizer: SpeechRecognizer, settings: SpeechSettings, advance: Callable[[float], None]
) -> list[Utterance]:
    """Each word of the wanted speech, with the space before it. `advance` is told of shares of the work, 1 in all."""
    windows = pack(voice, wanted)
    share = 1 / len(windows)
    words: list[Utterance] = []
    retries = _RETRIES

    def report(clips: float) -> None:
        advance(clips * share)

    while windows:
        languages = Counter(word.language for word in words)
        likely = max(languages, key=languages.__getitem__, default="")
        clips = [voice.samples[window].ravel() for window in windows]
        results = recognizer.transcribe(clips, settings, likely=likely, advance=report)
        share = 0.0  # Going back is not progress.
        again: list[Steps] = []
        answered = np.zeros_like(wanted)
        for window, heard in zip(windows, results, strict=True):
            if heard.change is not None:
                again += _split(voice, window, steps(heard.change))
            elif heard.words:
                words += _place(voice, window, heard)
                answered[window] = True
        if retries:
            retries -= 1
            again += pack(voice, unexplained(voice, words, wanted & answered))
        windows = again
    return sorted(words, key=lambda word: word.start)


def spoken_language(voice: Voice, recognizer: SpeechRecognizer, settings: SpeechSettings) -> str:
    window = pack(voice, voice.spoken)[0]
    return recognizer.transcribe([voice.samples[window].ravel()], settings)[0].language


def unexplained(voice: Voice, text: Sequence[Span], speech: Mask) -> Mask:
    """The speech between these words or cues, wherever there is more of it than loose timing explains."""
    left = np.zeros_like(speech)
    for first, last in runs(~voice.during(text, _WORD_REACH)):
        if speech[first:last].sum() >= steps(_SHORTEST_SKIP):
            left[first:last] = speech[first:last]
    return left


def pack(voice: Voice, speech: Mask) -> list[Steps]:
    """This speech in windows, without its long pauses: as few windows as can be had by cutting at good pauses."""
    kept = np.flatnonzero(widen(speech, _PADDING))
    if not len(kept):
        return []
    pauses = quietness(voice.probabilities)[kept]
    places = [first + int(pauses[first : first + _SECOND].argmax()) for first in range(_SECOND, len(kept), _SECOND)]
    # For each place, the cheapest cuts that end there. A window costs 1, and a cut within a word more than that.
    plans: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for place in [*places, len(kept)]:
        cost, cuts = min(plan for start, plan in plans.items() if place - start <= _WINDOW)
        plans[place] = cost + 1 + _WORST_CUT * (1 - pauses[min(place, len(kept) - 1)]) ** 2, [*cuts, place]
    return np.split(kept, plans[len(kept)][1][:-1])


def _split(voice: Voice, window: Steps, near: int) -> list[Steps]:
    first, last = max(_SECOND, near - _CHANGE_REACH), min(len(window) - _SECOND, near + _CHANGE_REACH)
    cut = first + int(quietness(voice.probabilities)[window[first:last]].argmax())
    return [window[:cut], window[cut:]]


def _place(voice: Voice, window: Steps, heard: Heard) -> list[Utterance]:
    """Move words from the clip's clock to the player's. A word that is timed in a pause goes to the nearest speech."""
    spoken = np.flatnonzero(voice.spoken[window])
    if not len(spoken):
        return []

    def time(in_clip: float) -> float:
        return voice.time(window[spoken[np.abs(spoken - in_clip / STEP_SECONDS).argmin()]])

    starts = [time(word.start) for word in heard.words]
    return [
        Utterance(
            start, max(time(word.end), min(following, _numeral_end(voice, word, start))), word.text, heard.language
        )
        for word, start, following in zip(heard.words, starts, [*starts[1:], voice.time(window[-1])], strict=True)
    ]


def _numeral_end(voice: Voice, word: Word, start: float) -> float:
    """A year is one token, timed at its start, but takes seconds to say. Its tail must not pass for skipped speech."""
    first = steps(start - voice.start)
    rest = voice.spoken[first : first + steps(_DIGIT_SECONDS * sum(map(str.isdigit, word.text)))]
    return voice.time(first + np.logical_and.accumulate(rest).sum())
