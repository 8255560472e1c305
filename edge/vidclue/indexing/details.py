"""Close-ups of small things in a fixed view, which an image encoder cannot make out in the whole picture."""

import cv2
import numpy as np

from vidclue.indexing.sampling import STILL_SECONDS, Sample
from vidclue.indexing.sketches import Cells, changed
from vidclue.records import Image

# As shares of the picture's shorter side.
_LARGEST_THING, _SMALLEST_CROP = 0.25, 0.2
_SURROUNDINGS = 1.6


class Spotter:
    """Compares each sample, in turn, with the view as it last was at rest."""

    def __init__(self, contrast: int) -> None:
        self._contrast = contrast
        self._rest: Sample | None = None
        self._last: Sample | None = None

    def small_thing(self, sample: Sample) -> Cells | None:
        """Where the sample differs from the view at rest, if that is one small place."""
        last, self._last = self._last, sample
        if last and sample.start - last.start > STILL_SECONDS:
            self._rest = last
        if self._rest is None or sample.cut:
            self._rest = sample
            return None
        difference = sample.look.sketch.difference(self._rest.look.sketch, shaky=sample.shaky)
        cells = changed(difference, self._contrast) & ~sample.restless & ~self._rest.restless
        size = max(cv2.boundingRect(cells.view(np.uint8))[2:])
        return cells if 0 < size <= _LARGEST_THING * min(cells.shape) else None


def close_up(image: Image, cells: Cells) -> Image:
    """A square around the cells."""
    height, width = image.shape[:2]
    mask = cv2.resize(cells.astype(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    left, top, across, down = cv2.boundingRect(mask)
    side = max(1, round(max(_SURROUNDINGS * max(across, down), _SMALLEST_CROP * min(height, width))))
    left = max(0, min(left + (across - side) // 2, width - side))
    top = max(0, min(top + (down - side) // 2, height - side))
    return image[top : top + side, left : left + side]
