"""Where in a recording there is speech, on which track, and where it pauses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vidclue.engines.vad import STEP, STEP_SECONDS, VoiceDetector
from vidclue.media.mixing import level
from vidclue.media.recording import Recording
from vidclue.media.sound import Samples, Track, read_sound
from vidclue.records import Span

Steps = NDArray[np.int64]
"""Indices of the voice detector's steps, in order."""
Mask = NDArray[np.bool_]
"""One value for each step."""

_EDGE_REACH = 6
_FADE = 0.7
"""Once begun, speech goes on down to this share of the threshold."""
_SHORTEST_SPEECH = 0.15
_LONGEST_PAUSE_COUNTED = 1.0
_SPARSE_SPEECH = 0.1


@dataclass(frozen=True, slots=True)
class Voice(Span):
    """A range of one track, with what the voice detector made of it."""

    track: Track
    samples: Samples
    """Steps × samples."""
    probabilities: NDArray[np.float32]
    spoken: Mask
    damaged: tuple[Span, ...]

    @property
    def seconds_spoken(self) -> float:
        return float(self.spoken.sum() * STEP_SECONDS)

    def time(self, step: float) -> float:
        return min(self.end, self.start + float(step) * STEP_SECONDS)

    def during(self, spans: Sequence[Span], margin: float) -> Mask:
        mask = np.zeros(len(self.spoken), bool)
        for span in spans:
            first, last = (max(0, steps(time - self.start)) for time in (span.start - margin, span.end + margin))
            mask[first:last] = True
        return mask


def steps(seconds: float) -> int:
    return round(seconds / STEP_SECONDS)


def runs(mask: Mask) -> list[tuple[int, int]]:
    """The first index of each run of true values, and the one after its last."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def widen(mask: Mask, seconds: float) -> Mask:
    wide = np.zeros_like(mask)
    for first, last in runs(mask):
        wide[max(0, first - steps(seconds)) : last + steps(seconds)] = True
    return wide


def quietness(probabilities: NDArray[np.float32]) -> NDArray[np.float64]:
    """How good a place each step is for a cut: best in the middle of a long pause, and never good within a word."""
    silence = 1 - probabilities.astype(np.float64)
    taper = np.hanning(steps(_LONGEST_PAUSE_COUNTED) | 1)
    around = np.convolve(np.pad(silence, len(taper) // 2), taper / taper.sum(), "valid")
    return around * silence


def hear(recording: Recording, track: Track, span: Span, detector: VoiceDetector, threshold: float) -> Voice:
    sound = read_sound(recording, track, span)
    samples = level(np.pad(sound.samples, (0, -len(sound.samples) % STEP)))
    probabilities = detector.detect(samples)
    spoken = np.zeros(len(probabilities), bool)
    for first, last in runs(probabilities >= _FADE * threshold):
        spoken[first:last] = last - first >= steps(_SHORTEST_SPEECH) and probabilities[first:last].max() >= threshold
    return Voice(span.start, span.end, track, samples.reshape(-1, STEP), probabilities, spoken, sound.damaged)


def find_voice(
    recording: Recording, tracks: Sequence[Track], span: Span, detector: VoiceDetector, threshold: float
) -> Voice:
    """The speech of one part, from a pause near its start to a pause near its end.

    It is on the first track, unless that has little speech and another has much more.
    """

    def pause_near(edge: float) -> float:
        # The parts on both sides of an edge do this very sum, so they agree on it without a word between them.
        if not _EDGE_REACH <= edge <= recording.duration - _EDGE_REACH:
            return edge
        around = Span(edge - _EDGE_REACH, edge + _EDGE_REACH)
        voices = [hear(recording, track, around, detector, threshold) for track in tracks]
        return voices[0].time(int(quietness(np.max([voice.probabilities for voice in voices], axis=0)).argmax()))

    start = pause_near(span.start)
    own = Span(start, max(start, pause_near(span.end)))
    best = hear(recording, tracks[0], own, detector, threshold)
    for track in tracks[1:]:
        if best.seconds_spoken >= _SPARSE_SPEECH * own.seconds:
            break
        other = hear(recording, track, own, detector, threshold)
        if other.seconds_spoken > 2 * best.seconds_spoken:
            best = other
    return best
