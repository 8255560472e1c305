"""Packing speech into full windows, transcribing them, and going back for whatever the recognizer skipped."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from vidclue.engines.speech import CLIP_SECONDS, Heard, SpeechRecognizer
from vidclue.engines.vad import STEP_SECONDS
from vidclue.indexing.speech.voice import Mask, Steps, Voice, quietness, runs, steps, widen
from vidclue.profile.speech import SpeechSettings
from vidclue.records import Utterance

_WINDOW = int(CLIP_SECONDS / STEP_SECONDS)
_CUT_WITHIN = steps(8)
_PADDING = 0.4
"""The silence kept on each side of speech. Whisper punctuates by the pauses."""
_WORD_REACH = 0.5
_SHORTEST_SKIP = 1.0
_RETRIES = 2


def transcribe(
    voice: Voice, wanted: Mask, recognizer: SpeechRecognizer, settings: SpeechSettings, done: Callable[[float], None]
) -> list[Utterance]:
    """Each word of the wanted speech, with the space before it. `done` is told the share of the work that is."""
    windows = pack(voice, np.flatnonzero(widen(wanted, _PADDING)))
    shares = iter(np.arange(1, len(windows) + 1) / (len(windows) + 1))
    words: list[Utterance] = []
    retries = _RETRIES
    while windows:
        languages = Counter(word.language for word in words)
        results = recognizer.transcribe(
            [voice.samples[window].ravel() for window in windows],
            settings,
            likely=max(languages, key=languages.__getitem__, default=""),
            tick=lambda: done(float(next(shares, 1.0))),
        )
        again: list[Steps] = []
        skipped = np.zeros_like(wanted)
        for window, heard in zip(windows, results, strict=True):
            if heard.mixed:
                again += _halves(voice, window)
            elif heard.words:
                found = _place(voice, window, heard)
                words += found
                skipped[window] = _skipped(voice, found, wanted)[window]
        if retries and skipped.any():
            retries -= 1
            again += pack(voice, np.flatnonzero(skipped))
        windows = again
    return sorted(words, key=lambda word: word.start)


def pack(voice: Voice, kept: Steps) -> list[Steps]:
    """Split these steps into windows that are nearly full, and that end in the best pause within reach."""
    windows = []
    pauses = quietness(voice.probabilities)
    while len(kept) > _WINDOW:
        earliest = _WINDOW - _CUT_WITHIN
        # The last window must not be so short that it has too little to go on.
        latest = min(_WINDOW, len(kept) - steps(3))
        lateness = np.linspace(0, 0.15, _CUT_WITHIN)[: latest - earliest]
        cut = earliest + int((pauses[kept[earliest:latest]] + lateness).argmax())
        windows.append(kept[:cut])
        kept = kept[cut:]
    return [*windows, kept] if len(kept) else windows


def _halves(voice: Voice, window: Steps) -> list[Steps]:
    margin = len(window) // 5
    cut = margin + int(quietness(voice.probabilities)[window[margin:-margin]].argmax())
    return [window[:cut], window[cut:]]


def _place(voice: Voice, window: Steps, heard: Heard) -> list[Utterance]:
    """Move words from the clip's clock to the player's. A word that is timed in a pause goes to the nearest speech."""
    spoken = np.flatnonzero(voice.spoken[window])
    if not len(spoken):
        return []

    def time(in_clip: float) -> float:
        return voice.time(window[spoken[np.abs(spoken - in_clip / STEP_SECONDS).argmin()]])

    return [Utterance(time(word.start), time(word.end), word.text, heard.language) for word in heard.words]


def _skipped(voice: Voice, words: Sequence[Utterance], wanted: Mask) -> Mask:
    """The stretches between words that hold more speech than a word's own sound explains."""
    skipped = np.zeros_like(wanted)
    near_speech = widen(wanted, _PADDING)
    for first, last in runs(~voice.during(words, _WORD_REACH)):
        if wanted[first:last].sum() >= steps(_SHORTEST_SKIP):
            skipped[first:last] = near_speech[first:last]
    return skipped
