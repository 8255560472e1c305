"""Frames from one span of a video, a few each second, with the ranges that could not be decoded."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import av
from av.container import InputContainer

from vidclue.media.holes import packets_noting_holes
from vidclue.media.packets import Packet, seconds
from vidclue.media.recording import Recording, open_decoder
from vidclue.media.rendering import Renderer
from vidclue.media.schedule import LOOK_STEP, Coded, groups, plan
from vidclue.records import Span

LARGEST_SIDE = 1920
"""Larger frames are scaled down as they are decoded, since several seconds of them are held at once."""

_FULL_HD_PIXELS = 1920 * 1080
_LAVISH_BITS_PER_PIXEL_SECOND = 2.5


@dataclass(frozen=True, slots=True)
class Glimpse:
    time: float
    frame: av.VideoFrame
    after_skip: bool
    """Whether a stretch before it was left out. Otherwise, a long gap means that the frame before stayed up."""


class Scanner:
    """Reads a newly opened container once."""

    def __init__(self, container: InputContainer, recording: Recording, threads: int = 1) -> None:
        self._container = container
        self._recording = recording
        self._stream = recording.picture_in(container)
        self._decoder = open_decoder(
            recording.path, self._stream, threads, deblock=not _is_lavish(container, self._stream)
        )
        self._wanted: deque[float] = deque()
        self._resumes_at: deque[float | None] = deque(maxlen=2)
        self._broken_since: float | None = None
        self._last_good = 0.0
        self.renderer = Renderer(self._stream)
        self.damaged: list[Span] = []
        """Complete once the glimpses have run out. Each range lasts until the keyframe that mends the picture."""

    def glimpses(self, span: Span, longest_gap: float) -> Iterator[Glimpse]:
        """The frames in the span, after at least one from before it where there is one."""
        latest = -math.inf
        for glimpse in self._scan(span, longest_gap):
            # Damage can put timestamps out of order.
            if latest < glimpse.time < span.end:
                latest = glimpse.time
                yield glimpse

    def _scan(self, span: Span, longest_gap: float) -> Iterator[Glimpse]:
        lead_in = max(0.0, span.start - 2 * LOOK_STEP)
        self._last_good = lead_in
        last_look = -math.inf
        for group in groups(self._coded(lead_in), span.end):
            if group.next_keyframe is not None and group.next_keyframe <= lead_in:
                continue
            chosen = plan(group, last_look, span.end, longest_gap, plain_anchors=self._recording.plain_anchors)
            early = max(0, sum(time <= lead_in for time in chosen.times) - 1)
            times = chosen.times[early:]
            self._wanted.extend(times)
            if chosen.skips_end:
                self._resumes_at.append(group.next_keyframe)
            last_look = max([last_look, *times])
            for coded in chosen.coded:
                self._decoder.skip_frame = "DEFAULT" if coded.time in times else "NONREF"
                yield from self._decode(coded.packet)
            if len(chosen.coded) < len(group.coded):
                yield from self._drain()
        yield from self._drain()
        if self._broken_since is not None:
            self.damaged.append(Span(self._broken_since, span.end))

    def _coded(self, start: float) -> Iterator[Coded]:
        for packet in packets_noting_holes(self._container, self._recording, self._stream, start, self.damaged):
            yield Coded(self._clock(packet.pts if packet.pts is not None else packet.dts), packet)

    def _drain(self) -> Iterator[Glimpse]:
        yield from self._decode(None)
        self._decoder.flush_buffers()

    def _decode(self, packet: "Packet | None") -> Iterator[Glimpse]:
        try:
            frames = self._decoder.decode(packet)
        except av.FFmpegError:
            self._break()
            return
        for frame in frames:
            time = self._clock(frame.pts if frame.pts is not None else frame.dts)
            if frame.is_corrupt:
                self._break()
                continue
            if frame.key_frame and self._broken_since is not None and time > self._broken_since:
                self.damaged.append(Span(self._broken_since, time))
                self._broken_since = None
            self._last_good = max(self._last_good, time)
            if self._wanted and self._wanted[0] <= time:
                while self._wanted and self._wanted[0] <= time:
                    self._wanted.popleft()
                self.renderer.notice(frame, self._decoder)
                yield Glimpse(time, self.renderer.reduce(frame, LARGEST_SIDE), time in self._resumes_at)

    def _break(self) -> None:
        if self._broken_since is None:
            self._broken_since = self._last_good

    def _clock(self, timestamp: int | None) -> float:
        return seconds(timestamp, self._stream) - self._recording.origin


def _is_lavish(container: InputContainer, stream: av.VideoStream) -> bool:
    """Whether H.264 has such small blocks and so many bits that smoothing their edges, a fifth of the work, can go."""
    pixels = stream.width * stream.height
    is_large_h264 = stream.codec_context.name == "h264" and pixels >= _FULL_HD_PIXELS
    return is_large_h264 and container.bit_rate >= _LAVISH_BITS_PER_PIXEL_SECOND * pixels
