"""The speech on which exports are compared with their originals: the narration of the sample video."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from vidclue.folders import shipped_folder
from vidclue.media.recording import probe
from vidclue.media.sound import RATE, Samples, audio_tracks, read_sound
from vidclue.records import Span

_PAUSE = 25 * RATE


def sample_speech() -> Samples:
    recording = probe(shipped_folder("samples") / "tour.mp4")
    return read_sound(recording, audio_tracks(recording)[0], Span(0, recording.duration)).samples


def sample_clips() -> list[Samples]:
    """The narration in two clips that each fit Whisper's window."""
    samples = sample_speech()
    return [samples[:_PAUSE], samples[_PAUSE:]]


def word_error_rate(expected: Sequence[str], heard: Sequence[str]) -> float:
    truth, words = (re.findall(r"\w+", " ".join(texts).lower()) for texts in (expected, heard))
    return Levenshtein.distance(truth, words) / max(1, len(truth))
