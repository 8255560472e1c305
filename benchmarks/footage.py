"""Test videos with known events, made from the sample video's photographs. The same call makes the same footage.

python benchmarks/footage.py busy|night|4k|long FILE.mp4
"""

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from vidclue.folders import shipped_folder
from vidclue.media.frames import frame_at
from vidclue.records import Image, Span, clock

SAMPLE = shipped_folder("samples") / "tour.mp4"
_ROCKET, _ASTRONAUT, _COFFEE, _CAT = 8, 26, 33, 40


@dataclass(frozen=True, slots=True)
class Footage:
    path: Path
    seconds: float
    events: tuple[Span, ...] = ()
    query: str = ""
    """Words that describe every event."""


def busy(path: Path, seconds: float = 480) -> Footage:
    """1080p30 H.264 with grain, in which the view never rests. A cat shows in part of it for 2 s, without a cut."""
    options = {"preset": "faster", "b": "8M", "g": "250"}
    return _busy(path, seconds, (1920, 1080), 30, options, (Span(4.3, 6.3), Span(13.1, 15.1), Span(22.9, 24.9)))


def four_k(path: Path, seconds: float = 120) -> Footage:
    """The same at 3840×2160, with a keyframe each second, as phones record."""
    options = {"preset": "superfast", "b": "40M", "g": "30", "bf": "0"}
    return _busy(path, seconds, (3840, 2160), 6, options, (Span(2.3, 4.3),))


def night(path: Path, seconds: float = 1800) -> Footage:
    """A fixed 720p camera in the dark, with sensor noise, flicker and a clock. Figures 14 to 40 px tall walk by."""
    rate, piece, size = 10, 180, (1280, 720)
    random = np.random.default_rng(0)
    view = cv2.cvtColor(_photo(_ROCKET, size), cv2.COLOR_RGB2GRAY) * np.float32(0.35) + 12
    noises = [_sensor_noise(random, size) for _ in range(23)]
    # When, where, how tall, and how much brighter than the ground.
    walks = [
        (Span(21.3, 25.3), (300, 560), 40, 35),
        (Span(47.7, 49.7), (900, 420), 28, 30),
        (Span(75.1, 79.1), (760, 300), 20, 40),
        (Span(101.5, 103.5), (200, 380), 28, -22),
        (Span(128.9, 131.9), (1000, 600), 20, 25),
        (Span(155.3, 157.3), (420, 250), 14, 45),
    ]

    def picture(time: float) -> Image:
        scene = view * np.float32(1 + 0.04 * math.sin(time * 2.3))
        for when, (x, y), height, contrast in walks:
            if when.start <= time < when.end:
                left = x + round((time - when.start) * height * 0.8)
                scene[y : y + height, left : left + round(height * 0.4)] += contrast
        noise = np.roll(noises[random.integers(len(noises))], random.integers(size[0]), axis=1)
        grey = np.clip(scene + noise, 0, 255).astype(np.uint8)
        cv2.putText(grey, f"CAM 2  {clock(3600 + time)}", (24, 40), (235,), cv2.FontFace("sans"), 26, 500)
        return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.uint8)

    options = {"preset": "veryfast", "b": "1500k", "g": "40", "bf": "0"}
    _encode_repeated(path, seconds, piece, rate, picture, options)
    return Footage(path, seconds, _repeated([walk[0] for walk in walks], piece, seconds), "a person walking")


def long_talk(path: Path, seconds: float = 36_000) -> Footage:
    """The sample video, with its sound, every ten minutes. Its last picture stays up in between."""
    _repeat(SAMPLE, path, 600, seconds)
    return Footage(path, seconds, _repeated([Span(39, 46)], 600, seconds), "a cat")


def _busy(
    path: Path, seconds: float, size: tuple[int, int], piece: int, options: dict[str, str], events: Iterable[Span]
) -> Footage:
    width, height = size
    tiles = [_photo(time, size) for time in (_ROCKET, _ASTRONAUT, _COFFEE)]
    wall = np.vstack([np.hstack(tiles[:2]), np.hstack([tiles[2], tiles[0][:, ::-1]])])
    cat = _photo(_CAT, (width * 2 // 5, height // 2))
    random = np.random.default_rng(0)
    grain = random.integers(0, 10, (height + 64, width + 64, 1), np.uint8).repeat(3, axis=2)

    def picture(time: float) -> Image:
        turn = 2 * math.pi * time / piece
        x, y = round(width / 2 * (1 + math.sin(turn * math.ceil(piece / 10)))), round(height / 2 * (1 + math.cos(turn)))
        down, across = random.integers(64, size=2)
        image = cv2.add(wall[y : y + height, x : x + width], grain[down : down + height, across : across + width])
        if any(event.start <= time < event.end for event in events):
            image[height // 4 :, width // 3 :][: cat.shape[0], : cat.shape[1]] = cat
        return np.asarray(image, np.uint8)

    _encode_repeated(path, seconds, piece, 30, picture, options)
    return Footage(path, seconds, _repeated(events, piece, seconds), "a cat")


def _photo(time: float, size: tuple[int, int]) -> Image:
    return np.asarray(cv2.resize(frame_at(SAMPLE, time, 960), size, interpolation=cv2.INTER_CUBIC), np.uint8)


def _sensor_noise(random: np.random.Generator, size: tuple[int, int]) -> np.typing.NDArray[np.float32]:
    """Fine grain, over the blotches that a camera's own denoising leaves."""
    blotches = cv2.resize(random.normal(0, 3, (size[1] // 6, size[0] // 6)), size)
    return np.asarray(random.normal(0, 8, size[::-1]) + blotches, np.float32)


def _repeated(events: Iterable[Span], period: float, seconds: float) -> tuple[Span, ...]:
    offsets = [period * count for count in range(math.ceil(seconds / period))]
    spans = [Span(event.start + offset, event.end + offset) for offset in offsets for event in events]
    return tuple(span for span in spans if span.end <= seconds)


def _encode_repeated(
    path: Path, seconds: float, piece: int, rate: int, picture: Callable[[float], Image], options: dict[str, str]
) -> None:
    """Encoding is slow, so one piece is encoded and then copied."""
    with TemporaryDirectory() as folder:
        once = Path(folder, "piece.mp4")
        height, width = picture(0).shape[:2]
        with av.open(once, "w") as container:
            stream = container.add_stream("libx264", rate, options, width=width, height=height)
            for index in range(round(min(piece, seconds) * rate)):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture(index / rate), "rgb24")))
            container.mux(stream.encode())
        _repeat(once, path, piece, seconds)


def _repeat(source: Path, path: Path, period: int, seconds: float) -> None:
    with av.open(source) as original, av.open(path, "w") as container:
        copies = [container.add_stream_from_template(stream) for stream in original.streams]
        for offset in range(0, math.ceil(seconds), period):
            with av.open(source) as piece:
                for packet in piece.demux():
                    if packet.pts is None or packet.dts is None or not packet.time_base:
                        continue
                    shift = round(Fraction(offset) / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = copies[packet.stream_index]
                    if packet.dts * packet.time_base < seconds:
                        container.mux(packet)


MAKERS: dict[str, Callable[[Path], Footage]] = {"busy": busy, "night": night, "4k": four_k, "long": long_talk}

if __name__ == "__main__":
    print(MAKERS[sys.argv[1]](Path(sys.argv[2])))
