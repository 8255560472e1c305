"""The pictures on which exports are compared with their originals."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from vidclue.folders import shipped_folder
from vidclue.media.frames import frame_at, read_image
from vidclue.media.recording import probe
from vidclue.records import Image


def sample_jpegs(count: int = 8, longest_side: int = 640) -> list[NDArray[np.uint8]]:
    """Frames spread over the sample video, as JPEG files small enough to keep with a model."""
    video = shipped_folder("samples") / "tour.mp4"
    times = (np.arange(count) + 0.5) * probe(video).duration / count
    frames = (cv2.cvtColor(frame_at(video, time, longest_side), cv2.COLOR_RGB2BGR) for time in times.tolist())
    return [cv2.imencode(".jpg", frame)[1] for frame in frames]


def decode_frames(jpegs: Iterable[NDArray[np.uint8]]) -> list[Image]:
    return [read_image(jpeg.tobytes()) for jpeg in jpegs]
