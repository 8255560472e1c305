"""A range of a recording as an MP4 file that plays anywhere: H.264 and AAC, cut to the frame."""

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO, TypeVar

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from vidclue.errors import InputError, MediaError
from vidclue.media.packets import Packet, seconds
from vidclue.media.recording import MAX_PIXELS, MAX_WIDTH, Recording, open_container, probe, read_packets
from vidclue.media.rendering import Renderer
from vidclue.records import Image, Span, clock

_SAMPLE_RATE = 48_000
_AUDIO_LEAD_IN = 0.5  # Audio decoders need earlier packets to start cleanly.
_AUDIO_JITTER = _SAMPLE_RATE // 25
# Recordings with a variable rate may state their clock's resolution, such as 1000, as their rate.
_FASTEST_RATE, _USUAL_RATE = 120, Fraction(30)
_BT709 = 1

_BROWSER_FORMATS = {"mov", "matroska", "mp3", "ogg", "flac", "wav"}
_BROWSER_SOUND = {"aac", "mp3", "opus", "vorbis", "flac", "pcm_s16le"}

_Frame = TypeVar("_Frame", av.VideoFrame, av.AudioFrame)


def cut_clip(
    path: Path, span: Span, output: BinaryIO, longest_side: int = MAX_WIDTH, check: Callable[[], None] = lambda: None
) -> None:
    """Write what a player shows during `span`, with every sound track. A span that runs past the end stops there.

    `check` is called as the work goes on, and raises to cancel it.
    """
    recording = probe(path)
    if span.start >= recording.duration:
        raise InputError(f"{path}: it ends at {clock(recording.duration)}. Choose a range that starts before that.")
    if not 0 <= span.start < span.end:
        raise InputError(f"{path}: the range is empty. Choose an end that comes after its start.")
    span = Span(span.start, min(span.end, recording.duration))
    with av.open(output, "w", format="mp4") as clip:
        tracks = [_picture_track(clip, recording, span, longest_side)] if recording.has_picture else []
        tracks += [_sound_track(clip, recording, index, span) for index in recording.audio_streams]
        # Merging starts every track, which adds its stream, before the first packet fixes the header.
        for packet in heapq.merge(*tracks, key=lambda packet: float((packet.dts or 0) * packet.time_base)):
            check()
            clip.mux(packet)


def suits_browsers(path: Path) -> bool:
    """Whether a browser that can show this file's picture also plays its sound, and counts its time from 0."""
    with open_container(path) as container:
        sounds = {
            stream.codec_context.codec.canonical_name for stream in container.streams.audio if stream.codec_context
        }
        return (
            container.format.name.partition(",")[0] in _BROWSER_FORMATS
            and sounds <= _BROWSER_SOUND
            and container.duration is not None
            and abs(container.start_time or 0) < av.time_base / 4
        )


def _picture_track(clip: OutputContainer, recording: Recording, span: Span, longest_side: int) -> Iterator[Packet]:
    rate = Fraction(recording.frame_rate or _USUAL_RATE)
    rate = rate if 1 <= rate <= _FASTEST_RATE else _USUAL_RATE
    times = [span.start + float(tick / rate) for tick in range(max(1, math.ceil(span.seconds * rate - 0.001)))]
    stream = clip.add_stream("libx264", rate, {"preset": "veryfast", "crf": "20"})
    encoder = stream.codec_context
    encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
    for tick, image in enumerate(_pictures(recording, times, longest_side)):
        if not tick:
            stream.height, stream.width = (max(2, side - side % 2) for side in image.shape[:2])
        frame = av.VideoFrame.from_numpy_buffer(image, "rgb24").reformat(
            stream.width, stream.height, "yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"
        )
        frame.pts, frame.time_base = tick, 1 / rate
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _pictures(recording: Recording, times: list[float], longest_side: int) -> Iterator[Image]:
    """The picture on screen at each time. A frame stays through a pause or a damaged stretch, as in a player."""
    with open_container(recording.path) as container:
        stream = next(stream for stream in container.streams.video if stream.index == recording.video_stream)
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        renderer = Renderer(stream)
        frames = _decode(stream.decode, read_packets(container, recording, stream, times[0]))
        shown = coming = next(frames, None)
        if shown is None:
            raise MediaError(recording.path, f"the picture from {clock(times[0])} is damaged. Try another range.")
        for time in times:
            while coming is not None and seconds(coming.pts, stream) <= recording.origin + time + 0.001:
                shown, coming = coming, next(frames, None)
            renderer.notice(shown, stream.codec_context)
            yield renderer.render(shown, longest_side)


def _sound_track(clip: OutputContainer, recording: Recording, index: int, span: Span) -> Iterator[Packet]:
    stream = clip.add_stream("aac", _SAMPLE_RATE, layout="stereo")
    written = 0
    for samples in _unbroken(_sounds(recording, index, span), math.ceil(span.seconds * _SAMPLE_RATE)):
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
        frame.pts, frame.sample_rate, frame.time_base = written, _SAMPLE_RATE, Fraction(1, _SAMPLE_RATE)
        written += frame.samples
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _sounds(recording: Recording, index: int, span: Span) -> Iterator[tuple[int, NDArray[np.generic]]]:
    """Blocks of stereo samples, each with its position in the clip."""
    with open_container(recording.path) as container:
        stream = next(stream for stream in container.streams.audio if stream.index == index)
        frames = _decode(stream.decode, read_packets(container, recording, stream, max(0, span.start - _AUDIO_LEAD_IN)))
        # A resampler takes one kind of input, and a broadcast may change from stereo to 5.1 midway.
        for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
            resampler = av.AudioResampler("fltp", "stereo", _SAMPLE_RATE)
            for frame in alike:
                position = round((seconds(frame.pts, stream) - recording.origin - span.start) * _SAMPLE_RATE)
                for block in resampler.resample(frame):
                    yield position, block.to_ndarray()


def _unbroken(blocks: Iterator[tuple[int, NDArray[np.generic]]], length: int) -> Iterator[NDArray[np.generic]]:
    """Exactly `length` samples from position 0, with silence wherever the blocks leave a gap."""
    done = 0
    for position, samples in blocks:
        if not done or abs(position - done) > _AUDIO_JITTER:
            yield from _silence(min(position, length) - done)
            done = max(done, position)
            samples = samples[:, done - position :]
        if done >= length:
            return
        if samples.size:
            yield samples[:, : length - done]
            done += samples.shape[1]
    yield from _silence(length - done)


def _silence(length: int) -> Iterator[NDArray[np.float32]]:
    for start in range(0, length, _SAMPLE_RATE):
        yield np.zeros((2, min(_SAMPLE_RATE, length - start)), np.float32)


def _decode(decode: Callable[["Packet | None"], list[_Frame]], packets: Iterator[Packet]) -> Iterator[_Frame]:
    for packet in chain(packets, [None]):
        with suppress(av.FFmpegError):
            yield from decode(packet)
