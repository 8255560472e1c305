"""Small copies of frames, taken from the decoder's own planes, and the ways in which two of them differ."""

from functools import cached_property
from typing import TypeAlias

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from cv2.typing import MatLike
from numpy.typing import NDArray

Plane: TypeAlias = NDArray[np.uint8]
Cells: TypeAlias = NDArray[np.bool_]
"""A mask over the picture, in squares of `CELL` sketch pixels."""

CELL = 4
_LONGEST_SIDE = 480
# Changes within this share of the picture's width belong to one thing.
_NEAR = 0.03
_HIGHEST_THRESHOLD = 40
_NOISE_MARGIN = 3
_SHAKE_PIXELS = 3
# Compression disturbs an edge by up to this share of its contrast.
_EDGE_TOLERANCE = 1 / 8
_OUTLINE_SIZE = (32, 18)
_OUTLINE_CONTRAST = 20


class Sketch:
    def __init__(self, luma: Plane, chroma: Plane) -> None:
        self.luma = luma
        self.chroma = chroma
        """Both planes, one above the other, at half the size."""

    def difference(self, other: "Sketch", *, shaky: bool = False) -> Plane:
        """The greatest difference of brightness or colour in each cell.

        If the camera is `shaky`, a pixel may match any of its neighbours, which hides the finest changes too.
        """
        if shaky:
            luma = cv2.max(_outside(self.luma, other._luma_range), _outside(other.luma, self._luma_range))
            # Shake also blurs specks, and brings things in at the border.
            inner = cv2.blur(luma, (3, 3))[CELL:-CELL, CELL:-CELL]
            luma = cv2.copyMakeBorder(inner, CELL, CELL, CELL, CELL, cv2.BORDER_CONSTANT)
            chroma = cv2.max(_outside(self.chroma, other._chroma_range), _outside(other.chroma, self._chroma_range))
        else:
            luma = cv2.subtract(cv2.absdiff(self.luma, other.luma), cv2.min(self._tolerance, other._tolerance))
            chroma = cv2.absdiff(self.chroma, other.chroma)
        colour = _cell_peaks(chroma, CELL // 2)
        half = len(colour) // 2
        return np.maximum(_cell_peaks(luma, CELL), np.maximum(colour[:half], colour[half:]))

    def novelty(self, other: "Sketch", contrast: int = _OUTLINE_CONTRAST) -> float:
        """The share of the picture that differs at a glance."""
        return float((cv2.absdiff(self._outline, other._outline).max(axis=2) > contrast).mean())

    def palette_distance(self, other: "Sketch") -> float:
        """The share of the picture that would have to change colour to match. Movement hardly affects it."""
        return float(np.abs(self._palette - other._palette).sum()) / 2

    @cached_property
    def _tolerance(self) -> MatLike:
        return cv2.convertScaleAbs(cv2.subtract(*_range(self.luma, 1)[::-1]), alpha=_EDGE_TOLERANCE)

    @cached_property
    def _luma_range(self) -> tuple[MatLike, MatLike]:
        return _range(self.luma, _SHAKE_PIXELS)

    @cached_property
    def _chroma_range(self) -> tuple[MatLike, MatLike]:
        return _range(self.chroma, _SHAKE_PIXELS // 2)

    @cached_property
    def _colours(self) -> Plane:
        blue, red = np.split(self.chroma, 2)
        return np.asarray(cv2.merge([_halve(self.luma), blue, red]), np.uint8)

    @cached_property
    def _outline(self) -> Plane:
        return np.asarray(cv2.resize(self._colours, _OUTLINE_SIZE, interpolation=cv2.INTER_AREA), np.uint8)

    @cached_property
    def _palette(self) -> NDArray[np.float32]:
        counts = cv2.calcHist([self._colours], [0, 1, 2], None, [16, 32, 32], [0, 256] * 3)
        # Blurring keeps a flat colour that drifts across the edge of a bin from counting as a new one.
        for axis in range(3):
            counts = 2 * counts + np.roll(counts, 1, axis) + np.roll(counts, -1, axis)
        return np.asarray(counts / counts.sum(), np.float32)


class Sketcher:
    """Gives every frame's sketch the size of the first, so that they compare across a change of resolution."""

    def __init__(self, first: av.VideoFrame) -> None:
        width, height = first.width, first.height
        while max(width, height) > _LONGEST_SIDE:
            width, height = width // 2, height // 2
        self._size = (max(3, width // CELL) * CELL, max(3, height // CELL) * CELL)
        self._reformatter = VideoReformatter()

    def sketch(self, frame: av.VideoFrame) -> Sketch:
        width, height = self._size
        if frame.format.name not in ("yuv420p", "yuvj420p"):
            frame = self._reformatter.reformat(frame, width, height, "yuv420p", interpolation="AREA", threads=1)
        luma, *chroma = (
            np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]  # type: ignore[call-overload]
            for plane in frame.planes
        )
        return Sketch(_scale(luma, width, height), np.vstack([_scale(c, width // 2, height // 2) for c in chroma]))


def changed(difference: Plane, contrast: int) -> Cells:
    """The cells that differ by more than the picture's noise, which is what the median cell differs by."""
    some = difference[::2, ::2].ravel()
    noise = int(np.partition(some, some.size // 2)[some.size // 2])
    return difference > max(contrast, min(_NOISE_MARGIN * noise, _HIGHEST_THRESHOLD))


def near(cells: Cells) -> Cells:
    """The cells, and those within reach of them."""
    side = 2 * reach(cells) + 1
    return np.asarray(cv2.dilate(cells.view(np.uint8), np.ones((side, side), np.uint8)), np.uint8).view(bool)


def reach(cells: NDArray[np.generic]) -> int:
    return max(1, round(_NEAR * max(cells.shape)))


def _range(plane: Plane, reach: int) -> tuple[MatLike, MatLike]:
    """The lowest and the highest value around each pixel."""
    square = np.ones((2 * reach + 1,) * 2, np.uint8)
    return cv2.erode(plane, square), cv2.dilate(plane, square)


def _outside(plane: Plane, bounds: tuple[MatLike, MatLike]) -> MatLike:
    low, high = bounds
    return cv2.max(cv2.subtract(low, plane), cv2.subtract(plane, high))


def _scale(plane: Plane, width: int, height: int) -> Plane:
    # OpenCV halves a plane several times faster than it scales one by any other factor.
    while plane.shape[1] >= 2 * width and plane.shape[0] >= 2 * height:
        plane = _halve(plane)
    return np.asarray(cv2.resize(plane, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)


def _halve(plane: Plane) -> Plane:
    height, width = plane.shape[0] // 2, plane.shape[1] // 2
    even = plane[: 2 * height, : 2 * width]
    return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _cell_peaks(plane: MatLike, side: int) -> Plane:
    return np.asarray(cv2.dilate(plane, np.ones((side, side), np.uint8), anchor=(0, 0))[::side, ::side], np.uint8)
