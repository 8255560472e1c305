"""A range of one audio track, as 16 kHz mono in which every sample sits at its time on the player's clock."""

import functools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias, cast

import av
import numpy as np
from av.stream import Disposition
from numpy.typing import NDArray

from vidclue.errors import MediaError
from vidclue.media.holes import packets_noting_holes
from vidclue.media.mixing import downmix
from vidclue.media.packets import Packet, seconds
from vidclue.media.recording import Recording, open_container, read_packets
from vidclue.records import Span

Samples: TypeAlias = NDArray[np.float32]
RATE = 16_000

_WARM_UP = 0.5
"""Decoders need a few packets after a seek before their output is right."""
_JITTER = 0.1
_BLOCK_SECONDS = 4
_SHORTEST_DAMAGE = 0.25
_LONGEST_RESPITE = 1.0


@dataclass(frozen=True, slots=True)
class Track:
    stream: int
    number: int
    """As a player's menu counts audio tracks: from 1."""
    language: str


@dataclass(frozen=True, slots=True)
class Sound(Span):
    samples: Samples
    """Silence fills whatever the track does not cover."""
    damaged: tuple[Span, ...] = ()


def audio_tracks(recording: Recording, chosen: int = 0) -> list[Track]:
    """The chosen track alone; or with 0 all of them, the one that a player starts with first."""
    count = len(recording.audio_streams)
    if not count:
        return []
    if chosen > count:
        raise MediaError(recording.path, f"there is no audio track {chosen}: it has {count}. Choose one of those.")
    with open_container(recording.path) as container:
        streams = [container.streams[index] for index in recording.audio_streams]
        tracks = [Track(stream.index, number, stream.language or "") for number, stream in enumerate(streams, 1)]
        defaults = {stream.index for stream in streams if stream.disposition & Disposition.default}
    return [tracks[chosen - 1]] if chosen else sorted(tracks, key=lambda track: track.stream not in defaults)


def read_sound(recording: Recording, track: Track, span: Span) -> Sound:
    samples = np.zeros(round(span.seconds * RATE), np.float32)
    damaged: list[Span] = []
    with open_container(recording.path) as container:
        if span.start > 0 and span.start > _track_end(recording, track.stream, recording.path.stat().st_mtime_ns):
            return Sound(span.start, span.end, samples)
        stream = container.streams[track.stream]
        packets = packets_noting_holes(container, recording, stream, max(0.0, span.start - _WARM_UP), damaged)
        for time, block in _blocks(_decode(packets, recording, span, damaged)):
            first = round((time - span.start) * RATE)
            block = block[max(0, -first) : max(0, len(samples) - first)]
            samples[max(0, first) :][: len(block)] = block
    return Sound(span.start, span.end, samples, _within(span, damaged))


@functools.lru_cache(maxsize=64)
def _track_end(recording: Recording, index: int, modified: int) -> float:
    """A camera's microphone may stop hours before its picture. Each later part would search the whole file for it."""
    with open_container(recording.path) as container:
        stream = container.streams[index]
        packets = read_packets(container, recording, stream, max(0.0, recording.duration - 1))
        ends = (math.inf if p.pts is None else seconds(p.pts + (p.duration or 0), stream) for p in packets)
        return max(ends, default=0.0) - recording.origin + _WARM_UP


def _decode(
    packets: Iterable[Packet], recording: Recording, span: Span, damaged: list[Span]
) -> Iterator[tuple[float, av.AudioFrame]]:
    """The span's frames with their times. What is lost between them is added to `damaged`."""
    due: float | None = None
    broken_from: float | None = None
    broken_to = 0.0
    for packet in packets:
        start = (due or 0.0) if packet.pts is None else seconds(packet.pts, packet.stream) - recording.origin
        end = start + seconds(packet.duration, packet.stream)
        if max(end, start + 1) < span.start - _WARM_UP:
            continue
        try:
            frames = cast("list[av.AudioFrame]", packet.decode())
        except av.FFmpegError:
            broken_from = (start if due is None else due) if broken_from is None else broken_from
            broken_to, frames = end, []
        for frame in frames:
            time = (due or 0.0) if frame.pts is None else seconds(frame.pts, packet.stream) - recording.origin
            if broken_from is not None:
                damaged.append(Span(broken_from, time))
                broken_from = None
            due = time + frame.samples / frame.sample_rate
            yield time, frame
        if start > span.end + _JITTER:
            break
    if broken_from is not None:
        damaged.append(Span(broken_from, broken_to))


def _within(span: Span, damaged: Iterable[Span]) -> tuple[Span, ...]:
    """Now and then a damaged packet happens to decode, which does not end the damage."""
    joined: list[Span] = []
    for hole in sorted(damaged, key=lambda hole: hole.start):
        if joined and hole.start - joined[-1].end < _LONGEST_RESPITE:
            joined[-1] = Span(joined[-1].start, max(hole.end, joined[-1].end))
        else:
            joined.append(hole)
    clipped = (Span(max(hole.start, span.start), min(hole.end, span.end)) for hole in joined)
    return tuple(hole for hole in clipped if hole.seconds >= _SHORTEST_DAMAGE)


def _blocks(frames: Iterable[tuple[float, av.AudioFrame]]) -> Iterator[tuple[float, Samples]]:
    """Frames that follow on from one another are counted off from the first, as timestamps are often rounded."""
    run: _Run | None = None
    for time, frame in frames:
        if run is None or not run.continues(time, frame):
            if run:
                yield run.take(last=True)
            run = _Run(time, frame)
        if run.add(frame) >= _BLOCK_SECONDS:
            yield run.take(last=False)
    if run:
        yield run.take(last=True)


class _Run:
    """Unbroken sound of one format. It is converted seconds at a time, since each call has a cost of its own."""

    def __init__(self, time: float, frame: av.AudioFrame) -> None:
        self._start = self._due = time
        self._form = _form(frame)
        self._channels = [channel.name for channel in frame.layout.channels]
        self._waiting = av.AudioFifo()
        self._resampler = av.AudioResampler("fltp", frame.layout, RATE)

    def continues(self, time: float, frame: av.AudioFrame) -> bool:
        return abs(time - self._due) <= _JITTER and _form(frame) == self._form

    def add(self, frame: av.AudioFrame) -> float:
        """Returns the seconds that now wait to be taken."""
        frame.pts = None
        self._waiting.write(frame)
        self._due += frame.samples / frame.sample_rate
        return self._waiting.samples / frame.sample_rate

    def take(self, *, last: bool) -> tuple[float, Samples]:
        waiting = self._waiting.read()
        frames = self._resampler.resample(waiting) if waiting else []
        frames += self._resampler.resample(None) if last else []
        mixed = [downmix(np.asarray(frame.to_ndarray(), np.float32), self._channels) for frame in frames]
        samples = np.concatenate([np.zeros(0, np.float32), *mixed])
        start, self._start = self._start, self._start + len(samples) / RATE
        return start, samples


def _form(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate
