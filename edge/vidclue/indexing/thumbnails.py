"""Thumbnails as good as an allowance of bytes per second permits."""

import math
from bisect import bisect_left
from functools import cache

import cv2

from vidclue.media.rendering import shrink
from vidclue.records import Image

# The longest side and the JPEG quality, best first. The VLM looks at 512 px.
_GRADES = ((512, 70), (448, 60), (384, 55), (320, 50), (256, 45), (192, 45), (128, 40))
LARGEST_SIDE = _GRADES[0][0]


class Thumbnailer:
    """What a long still does not use is saved for the busy stretch after it.

    The first thumbnail is the best whatever it costs, so that even a short clip has a good one.
    """

    def __init__(self, mb_per_hour: float) -> None:
        self._bytes_per_second = mb_per_hour * 1e6 / 3600
        self._saved: float | None = None

    def thumbnail(self, image: Image, seconds: float) -> bytes:
        """A JPEG of an image that stands for so many seconds."""
        earned = seconds * self._bytes_per_second
        # Savings are spent slowly, so that they last. A debt is paid back just as slowly.
        allowance = math.inf if self._saved is None else earned + self._saved / 8
        blue_first = cv2.cvtColor(image, cv2.COLOR_RGB2BGR).astype(image.dtype, copy=False)

        @cache
        def encode(grade: tuple[int, int]) -> bytes:
            options = (cv2.IMWRITE_JPEG_QUALITY, grade[1], cv2.IMWRITE_JPEG_OPTIMIZE, 1)
            return cv2.imencode(".jpg", shrink(blue_first, grade[0]), options)[1].tobytes()

        jpeg = encode(_GRADES[bisect_left(_GRADES[:-1], True, key=lambda grade: len(encode(grade)) <= allowance)])
        self._saved = max(0.0, earned - len(jpeg)) if self._saved is None else self._saved + earned - len(jpeg)
        return jpeg
