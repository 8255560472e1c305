"""Finding and reading lines of text, with PP-OCR's detector and recogniser."""

import math
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from vidclue.catalog import Model, find_model
from vidclue.engines.lazy import Lazy
from vidclue.engines.session import Sessions
from vidclue.profile import Profile
from vidclue.records import Image

DETECTOR, RECOGNISER = "detector.onnx", "recogniser.onnx"
LINE_HEIGHT = 32
"""PP-OCR is trained on lines of 48 px, but reads those of 32 as well, in little over half the time."""

_STRIDE = 32
_TEXT_PIXEL, _TEXT_BOX = 0.3, 0.5
# The detector marks the core of a line, shrunk by a margin that is proportional to its area over its perimeter.
_MARGIN_RATIO = 1.6
_MOST_LINES = 400
_WIDEST_LINE = 3200
_LEVEL_DEGREES = 2.0
# The recogniser drops letters that stand too close together, so a line that may have lost some is read again, wider.
_STRETCH, _WIDE_STRETCH = 1.15, 1.8
_CROWDED, _DOUBTFUL = 0.7, 0.96


@dataclass(frozen=True, slots=True)
class Box:
    """A line of text in an image, in pixels: its centre, its size, and its tilt in degrees."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def right(self) -> float:
        return self.x + self.width / 2

    @property
    def top(self) -> float:
        return self.y - self.height / 2

    @property
    def bottom(self) -> float:
        return self.y + self.height / 2

    def crop(self, image: Image) -> Image:
        """The line, level, at the image's own scale."""
        size = (max(1, round(self.width)), max(1, round(self.height)))
        turn = cv2.getRotationMatrix2D((self.x, self.y), self.angle, 1)
        turn[:, 2] -= (round(self.left), round(self.top))
        return np.asarray(cv2.warpAffine(image, turn, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    confidence: float


class Ocr(Protocol):
    def find_lines(self, image: Image, longest_side: int) -> list[Box]:
        """The lines that show once the image is scaled to `longest_side`, which sets the cost."""

    def read_line(self, line: Image) -> Reading: ...


class PpOcr:
    def __init__(self, model: Model, sessions: Sessions) -> None:
        self._detector = sessions.open(model, DETECTOR)
        self._recogniser = Lazy(lambda: sessions.open(model, RECOGNISER))
        self._characters: list[str] = model.settings()["characters"]

    def find_lines(self, image: Image, longest_side: int) -> list[Box]:
        height, width = image.shape[:2]
        scale = longest_side / max(height, width)
        size = [max(1, round(side * scale / _STRIDE)) * _STRIDE for side in (width, height)]
        likelihood = self._detector.run({"x": as_input(image, *size)})[0][0, 0]
        stretch = np.array([width / size[0], height / size[1]], np.float32)
        outlines, _ = cv2.findContours(
            (likelihood > _TEXT_PIXEL).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        cores = [outline for outline in outlines if _is_text(np.asarray(outline, np.int32), likelihood)]
        boxes = [_box_around((core[:, 0].astype(np.float32) + 0.5) * stretch, 1 / scale) for core in cores]
        return sorted(boxes, key=lambda box: -box.width * box.height)[:_MOST_LINES]

    def read_line(self, line: Image) -> Reading:
        reading, crowding = self._read(line, _STRETCH)
        if crowding > _CROWDED or (reading.confidence < _DOUBTFUL and len(reading.text) > 3):
            return self._read(line, _WIDE_STRETCH)[0]
        return reading

    def _read(self, line: Image, stretch: float) -> tuple[Reading, float]:
        """The reading, and how many characters it has for each position at which the network can put one."""
        width = min(_WIDEST_LINE, max(8, round(stretch * line.shape[1] * LINE_HEIGHT / line.shape[0])))
        # Runtimes prepare each new shape at some cost, so widths are padded to a few.
        pixels = np.zeros((1, 3, LINE_HEIGHT, math.ceil(width / 64) * 64), np.float32)
        pixels[..., :width] = as_input(line, width, LINE_HEIGHT)
        classes, likelihoods = self._recogniser().run({"x": pixels})
        reading = transcribe(classes[0], likelihoods[0], self._characters)
        return reading, len(reading.text) * pixels.shape[3] / (width * classes.shape[1])


def load_ocr(profile: Profile, sessions: Sessions) -> Ocr:
    return PpOcr(find_model(profile.models.ocr, "ocr"), sessions)


def as_input(image: Image, width: int, height: int) -> NDArray[np.float32]:
    """Both networks take blue, green and red planes, from -1 to 1."""
    method = cv2.INTER_AREA if height < image.shape[0] else cv2.INTER_CUBIC
    scaled = cv2.resize(image, (width, height), interpolation=method)
    return np.asarray(cv2.dnn.blobFromImage(scaled, 1 / 127.5, mean=(127.5,) * 3, swapRB=True), np.float32)


def transcribe(classes: NDArray[np.int64], likelihoods: NDArray[np.float32], characters: list[str]) -> Reading:
    """Greedy CTC decoding: a run of one class is one character, and class 0 is a blank."""
    starts = (classes != 0) & (np.diff(classes, prepend=0) != 0)
    text = "".join(characters[index] for index in classes[starts])
    return Reading(" ".join(text.split()), float(likelihoods[starts].mean()) if text else 0.0)


def _is_text(outline: NDArray[np.int32], likelihood: NDArray[np.float32]) -> bool:
    left, top, width, height = cv2.boundingRect(outline)
    patch = likelihood[top : top + height, left : left + width]
    return max(width, height) >= 4 and float(patch[patch > _TEXT_PIXEL].mean()) >= _TEXT_BOX


def _box_around(core: NDArray[np.float32], pixel: float) -> Box:
    (x, y), (width, height), angle = cv2.minAreaRect(core)
    quarters = round(angle / 90)
    angle -= 90 * quarters
    if quarters % 2:
        width, height = height, width
    if height > 2.5 * width + 2 * pixel:
        width, height, angle = height, width, angle + 90
    # An outline runs through the centres of the outermost pixels.
    width, height = width + pixel, height + pixel
    margin = _MARGIN_RATIO * width * height / (2 * (width + height))
    is_level = abs(angle) < _LEVEL_DEGREES and width * math.sin(math.radians(abs(angle))) < height / 2
    return Box(x, y, width + 2 * margin, height + 2 * margin, 0.0 if is_level else angle)
