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
# Rings, poles and windows read as a few characters, so short text has to be surer, and a lone one on plain ground.
_LEAST_CONFIDENCE_IF_SHORT = 0.95
_PLAIN_GROUND = 6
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

    def suspects_text(self, small: Image) -> bool:
        """A quick look, for pictures taken in mid-movement: they are many, and few hold text."""
        if any(_is_text(known) for known in self._known):
            return True
        return any(_is_word(box) for box in self._ocr.find_lines(small, _SCOUTING_SIDE))

    def read(self, image: Image, restless: Cells, *, is_still: bool) -> str:
        """The image's text, less any running clock. A still is searched for smaller text."""
        self._known = [self._read(image, box) for box in self._find(image, is_still)]
        lines = [Line(known.box, known.reading.text) for known in self._known if _is_text(known)]
        return arrange([line for line in lines if not _is_clock(line, image, restless)])

    def _find(self, image: Image, is_still: bool) -> list[Box]:
        full = max(image.shape[:2])
        side = max(_USUAL_SIDE, full // 2) if is_still else _USUAL_SIDE
        boxes = self._ocr.find_lines(image, side)
        heights = [box.height * side / full for box in boxes if _is_word(box)]
        if is_still and side < full and heights and median(heights) < _SMALLEST_CLEAR_LINE:
            return self._ocr.find_lines(image, full)
        return boxes

    def _read(self, image: Image, box: Box) -> _Known:
        for known in self._known:
            shift = np.subtract((box.left, box.right, box.y), (known.box.left, known.box.right, known.box.y))
            if np.abs(shift).max() < box.height / 4 and _looks_alike(known.box.crop(image), known.pixels):
                return known
        pixels = box.crop(image)
        return _Known(box, pixels, self._ocr.read_line(pixels))


def _is_word(box: Box) -> bool:
    return box.width > 2 * box.height


def _looks_alike(one: Image, other: Image) -> bool:
    return int(cv2.blur(cv2.absdiff(one, other), (2, 2)).max()) < _SAME_INK


def _is_text(known: _Known) -> bool:
    letters = sum(character.isalnum() for character in known.reading.text)
    if letters == 1:
        rim = np.concatenate([known.pixels[0], known.pixels[-1], known.pixels[:, 0], known.pixels[:, -1]])
        if rim.std(axis=0).max() > _PLAIN_GROUND:
            return False
    return letters > 0 and known.reading.confidence >= (
        _LEAST_CONFIDENCE if letters > 4 else _LEAST_CONFIDENCE_IF_SHORT
    )


def _is_clock(line: Line, image: Image, restless: Cells) -> bool:
    scale = len(restless) / len(image)
    row = restless[min(max(0, int(line.box.y * scale)), len(restless) - 1)]
    ticks = row[max(0, int(line.box.left * scale)) : int(line.box.right * scale) + 1].any()
    return bool(ticks and _CLOCK.search(line.text))
