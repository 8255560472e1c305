"""Small videos painted frame by frame, and the picture stage run on them without models."""

from fractions import Fraction
from itertools import pairwise
from types import SimpleNamespace

import av
import cv2
import numpy as np

from vidclue.engines.crew import Crew
from vidclue.indexing.picture import watch
from vidclue.media.recording import probe
from vidclue.profile import load_profile
from vidclue.records import Findings, Span

COLOURS = [(200, 30, 30), (30, 180, 30), (30, 30, 200), (220, 220, 40), (40, 200, 200), (200, 40, 200)]
SCENE_SECONDS = 3


def write_video(
    path, paint, seconds, *, rate=10, times=None, codec="libx264", offset=0, setup=None, mux=None, **options
):
    """Encode `paint(time)`, at `times` or at a steady rate. `setup` may change the stream before it is written."""
    times = [index / rate for index in range(round(seconds * rate))] if times is None else times
    height, width = paint(0).shape[:2]
    options = {"preset": "veryfast"} | options if codec == "libx264" else options
    with av.open(f"file:{path}", "w", container_options=mux or {}) as container:
        stream = container.add_stream(codec, rate, {k: str(v) for k, v in options.items()}, width=width, height=height)
        stream.codec_context.thread_count = 1
        if setup:
            setup(stream)
        for time in times:
            frame = av.VideoFrame.from_ndarray(paint(time), "rgb24")
            frame.pts, frame.time_base = round((time + offset) * rate), Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def scenes(time, size=(160, 96)):
    """A new colour every three seconds, under a strip of noise that gives every packet some bulk."""
    image = np.full((size[1], size[0], 3), COLOURS[int(time // SCENE_SECONDS) % len(COLOURS)], np.uint8)
    image[:8] = np.random.default_rng(round(time * 100)).integers(96, 160, (8, size[0], 1))
    return image


def scene_of(image):
    middle = np.asarray(image)[len(image) // 2, image.shape[1] // 2].astype(int)
    return int(np.abs(np.array(COLOURS) - middle).sum(axis=1).argmin())


def texture(size, seed=0, low=60, high=160, grain=24):
    """A smooth random picture, like a view out of focus."""
    coarse = np.random.default_rng(seed).integers(low, high, (size[1] // grain, size[0] // grain, 3), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def write_text(image, text, at, size=24, colour=(0, 0, 0)):
    cv2.putText(image, text, at, colour, cv2.FontFace("sans"), size, 450)
    return image


def slide(*rows, size=(640, 360)):
    image = np.full((size[1], size[0], 3), 250, np.uint8)
    for place, row in enumerate(rows):
        write_text(image, row, (30, 50 + 60 * place), 20 if place else 32)
    return image


def thumbnail_of(frame):
    return cv2.imdecode(np.frombuffer(frame.thumbnail, np.uint8), cv2.IMREAD_COLOR_RGB)


class MeanColour:
    def embed_images(self, images):
        means = np.array([image.mean(axis=(0, 1)) + 1 for image in images], np.float32)
        return means / np.linalg.norm(means, axis=1, keepdims=True)


def watched(path, *settings, edges=(), ocr=None, encoder=None, advance=lambda seconds: None):
    """The picture's findings, from parts that meet at `edges`. Text is read only given an `ocr` engine."""
    profile = load_profile("default", [f"picture.read_text={str(ocr is not None).lower()}", *settings])
    sessions = SimpleNamespace(threads_per_worker=1, crew=Crew(1))
    engines = SimpleNamespace(image_text=encoder or MeanColour(), ocr=ocr, sessions=sessions)
    recording = probe(path)
    spans = [Span(start, end) for start, end in pairwise([0, *edges, recording.duration])]
    parts = [watch(recording, span, engines, profile, advance) for span in spans]
    return Findings(
        frames=tuple(frame for part in parts for frame in part.frames),
        screen_texts=tuple(text for part in parts for text in part.screen_texts),
        gaps=tuple(gap for part in parts for gap in part.gaps),
    )


def cuts_of(findings):
    return [frame.start for frame in findings.frames if frame.cut]


def changes_of(findings):
    return [frame.start for frame in findings.frames if frame.change]
