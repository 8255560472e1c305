"""Reading the text of one sample after another, without reading again what has not changed."""

import re
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from vidclue.engines.ocr import Box, Ocr, Reading
from vidclue.indexing.layout import Line, arrange
from vidclue.indexing.sketches import Cells
from vidclue.records import Image

# Sizes at which text is looked for. The cost follows the area, so larger ones are used only for small text.
_SCOUTING_SIDE, _USUAL_SIDE = 320, 640
_SMALLEST_CLEAR_LINE = 11
_LEAST_CONFIDENCE = 0.8
# Rings, poles and windows read as a few characters.
_LEAST_CONFIDENCE_IF_SHORT = 0.95
_SAME_INK = 48
_CLOCK = re.compile(r"\d[:：]\s?\d\d")


@dataclass(frozen=True, slots=True)
class _Known:
    box: Box
    pixels: Image
    reading: Reading


class ScreenReader:
    def __init__(self, ocr: Ocr) -> None:
        self._ocr = ocr
        self._known: list[_Known] = []

    def read(self, image: Image, restless: Cells, *, is_new: bool) -> str:
        """The image's text. One that only follows movement gets a quick look first. A running clock is left out."""
        had_text = any(_is_text(known.reading) for known in self._known)
        worth_a_look = is_new or had_text or self._ocr.find_lines(image, _SCOUTING_SIDE)
        self._known = [self._read(image, box) for box in self._find(image)] if worth_a_look else []
        lines = [Line(known.box, known.reading.text) for known in self._known if _is_text(known.reading)]
        return arrange([line for line in lines if not _is_clock(line, image, restless)])

    def _find(self, image: Image) -> list[Box]:
        full = max(image.shape[:2])
        side = max(_USUAL_SIDE, full // 2)
        boxes = self._ocr.find_lines(image, side)
        if boxes and side < full and median(box.height for box in boxes) * side / full < _SMALLEST_CLEAR_LINE:
            return self._ocr.find_lines(image, full)
        return boxes

    def _read(self, image: Image, box: Box) -> _Known:
        for known in self._known:
            shift = np.subtract((box.left, box.right, box.y), (known.box.left, known.box.right, known.box.y))
            if np.abs(shift).max() < box.height / 4 and _looks_alike(known.box.crop(image), known.pixels):
                return known
        pixels = box.crop(image)
        return _Known(box, pixels, self._ocr.read_line(pixels))


def _looks_alike(one: Image, other: Image) -> bool:
    return int(cv2.blur(cv2.absdiff(one, other), (2, 2)).max()) < _SAME_INK


def _is_text(reading: Reading) -> bool:
    letters = sum(character.isalnum() for character in reading.text)
    return letters > 0 and reading.confidence >= (_LEAST_CONFIDENCE if letters > 4 else _LEAST_CONFIDENCE_IF_SHORT)


def _is_clock(line: Line, image: Image, restless: Cells) -> bool:
    scale = len(restless) / len(image)
    row = restless[min(max(0, int(line.box.y * scale)), len(restless) - 1)]
    ticks = row[max(0, int(line.box.left * scale)) : int(line.box.right * scale) + 1].any()
    return bool(ticks and _CLOCK.search(line.text))
