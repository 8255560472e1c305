"""A decoded frame as a player shows it: upright, with square pixels, one field, and colours for an ordinary screen."""

from collections import defaultdict
from functools import cache
from typing import Any, TypeVar

import av
import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideDataType
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from vidclue.records import Image

# Transfer characteristics, as ITU-T H.273 numbers them.
_PQ, _HLG = 16, 18
# ITU-R BT.2408 puts the white of a page at 203 nits, and ITU-R BT.2087 gives the change of primaries.
_PAPER_WHITE_NITS = 203
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_HIGHLIGHT_KNEE = 0.6

_Value = TypeVar("_Value", bound=np.generic)


class Renderer:
    """Converts the frames of one stream. It keeps its scalers between frames, so it is for one thread."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._stream = stream
        self._reformatters: defaultdict[int, VideoReformatter] = defaultdict(VideoReformatter)
        self._reducer = VideoReformatter()
        self._aspects = {(stream.width, stream.height): float(stream.sample_aspect_ratio or 1)}
        self._turn: NDArray[np.int32] | None = None

    def notice(self, frame: av.VideoFrame, decoder: av.VideoCodecContext) -> None:
        """Take the shape and orientation of a frame just decoded, before the decoder moves on."""
        size = (frame.width, frame.height)
        if size not in self._aspects:
            self._aspects[size] = float(decoder.sample_aspect_ratio or 1)
        if self._turn is None:
            matrix = frame.side_data.get(SideDataType.DISPLAYMATRIX)
            self._turn = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3) if matrix else np.eye(3, dtype=np.int32)

    def reduce(self, frame: av.VideoFrame, longest_side: int) -> av.VideoFrame:
        """A frame that takes less memory and renders alike, if this one is larger than `longest_side`."""
        scale = longest_side / max(frame.width, frame.height)
        if scale >= 1:
            return frame
        width, height = (max(2, round(side * scale / 2) * 2) for side in (frame.width, frame.height))
        self._aspects[width, height] = self._aspects[frame.width, frame.height]
        return self._reducer.reformat(frame, width, height, interpolation="AREA", threads=1)

    def render(self, frame: av.VideoFrame, longest_side: int) -> Image:
        """The picture, scaled down if it is larger than `longest_side`."""
        shown_width = frame.width * self._aspects[frame.width, frame.height]
        scale = min(1.0, longest_side / max(shown_width, frame.height))
        width, height = max(1, round(shown_width * scale)), max(1, round(frame.height * scale))
        is_hdr = frame.color_trc in (_PQ, _HLG)
        pixels: NDArray[Any] = (
            self._reformatters[longest_side]
            .reformat(
                frame,
                width,
                frame.height if frame.interlaced_frame else height,
                "rgb48le" if is_hdr else "rgb24",
                interpolation="AREA",
                threads=1,
            )
            .to_ndarray()
        )
        if frame.interlaced_frame:
            pixels = cv2.resize(pixels[::2], (width, height), interpolation=cv2.INTER_AREA)
        image = _tone_map(pixels, frame.color_trc) if is_hdr else pixels.astype(np.uint8, copy=False)
        return np.ascontiguousarray(self.upright(image))

    def upright(self, pixels: NDArray[_Value]) -> NDArray[_Value]:
        """Turn and mirror an array that is laid out like the stored picture."""
        assert self._turn is not None
        (a, b), (c, d) = self._turn[:2, :2].tolist()
        # The display matrix takes (x, y) to (ax + cy, bx + dy).
        if abs(b) > abs(a):
            pixels, a, d = pixels.swapaxes(0, 1), c, b
        return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


def shrink(image: Image, longest_side: int) -> Image:
    """The image, scaled down if it is larger than `longest_side`."""
    height, width = image.shape[:2]
    scale = longest_side / max(height, width)
    if scale >= 1:
        return image
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)


def _tone_map(pixels: NDArray[np.uint16], transfer: int) -> Image:
    light = np.maximum(cv2.transform(_light_levels(transfer)[pixels], _BT2020_TO_BT709), 0)
    # Highlights are compressed by their brightest channel, which keeps their hue.
    peak = np.maximum(np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2]), _HIGHLIGHT_KNEE)
    excess, room = peak - _HIGHLIGHT_KNEE, 1 - _HIGHLIGHT_KNEE
    gain = (_HIGHLIGHT_KNEE + room * excess / (excess + room)) / peak
    return np.asarray(cv2.convertScaleAbs((light * gain[..., None]) ** (1 / 2.2), alpha=255), np.uint8)


@cache
def _light_levels(transfer: int) -> NDArray[np.float32]:
    """The light that each 16-bit code stands for under ITU-R BT.2100, with paper white as 1."""
    code = np.linspace(0, 1, 1 << 16)
    if transfer == _PQ:
        root = code ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    return (nits / _PAPER_WHITE_NITS).astype(np.float32)
