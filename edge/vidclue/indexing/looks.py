"""Each glimpse of a video, set among its neighbours: what moved, whether it is a cut, and what never keeps still."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from vidclue.indexing.sketches import Cells, Sketch, Sketcher, changed
from vidclue.media.scanning import Glimpse
from vidclue.media.schedule import LOOK_STEP

NEAR = 0.03
"""Changes within this share of the picture's width belong to one thing."""

# A place is restless if it stirs for most of the seconds around. A change counts as stirring for a moment after it,
# long enough that a clock's seconds are restless and short enough that a slide every two seconds is not.
_SECONDS_BEHIND, _SECONDS_AHEAD = 12.0, 10.0
_SHORTEST_WINDOW = 8.0
_STIR_SECONDS = 0.7
_RESTLESS_SHARE = 0.55
_BUSY_SHARE = 0.3
_TEXT_HEIGHT = 0.08
# One page of text that replaces another can pass for a shake, so it takes several.
_FEWEST_SHAKES, _SHAKE_MEMORY = 4, 15.0


@dataclass(frozen=True, slots=True)
class Look:
    time: float
    frame: av.VideoFrame
    sketch: Sketch
    gap: float
    """Seconds since the look before."""
    moved: Cells
    """What changed since the look before."""
    shook: bool
    """Whether edges all over the picture shifted a little."""
    novelty: float
    palette_distance: float
    """Both against the look before, and 0 where too little moved for a cut."""


@dataclass(frozen=True)
class Moment:
    look: Look
    cut: bool
    ahead: tuple[Look, ...]
    """The next few looks of the same shot."""
    until: float | None
    """The time of the next look."""
    shaky: bool
    """Whether the camera shakes, in the seconds around."""
    stirring: NDArray[np.float32]
    """For each cell, the share of the seconds around in which something near it stirred."""

    @cached_property
    def restless(self) -> Cells:
        """Where change is the normal state: a webcam inset, a clock, leaves."""
        zones = (self.stirring > _RESTLESS_SHARE).astype(np.uint8)
        margin = 2 * _reach(zones)
        for left, top, width, height, _ in cv2.connectedComponentsWithStats(zones)[2][1:]:
            # A zone as low as a line of text is the end of a clock, whose slower digits stand to its left.
            if height - margin <= _TEXT_HEIGHT * len(zones):
                zones[top : top + height, max(0, left - 5 * (height - margin)) : left + width] = 1
        return near(zones.astype(bool))


def near(cells: Cells) -> Cells:
    side = 2 * _reach(cells) + 1
    return np.asarray(cv2.dilate(cells.view(np.uint8), np.ones((side, side), np.uint8)), np.uint8).view(bool)


def moments(glimpses: Iterable[Glimpse], contrast: int) -> Iterator[Moment]:
    """Runs some seconds behind the decoder, since telling noise from news takes seeing what comes next."""
    waiting: deque[Look] = deque()
    stirs = _Stirs()
    shakes: deque[float] = deque(maxlen=_FEWEST_SHAKES)
    before: Look | None = None

    def advance() -> Moment:
        nonlocal before
        look = waiting.popleft()
        run = [look, *islice(waiting, 5)]
        cuts = [_is_cut(*three) for three in zip([before, *run], run, [*run[1:], None], strict=False)][:5]
        length = next((place for place, cut in enumerate(cuts) if place and cut), len(cuts))
        before = look
        until = waiting[0].time if waiting else None
        shaky = sum(abs(time - look.time) < _SHAKE_MEMORY for time in shakes) >= _FEWEST_SHAKES
        return Moment(look, cuts[0], tuple(run[1:length]), until, shaky, stirs.around(look))

    for look in _looks(glimpses, contrast):
        waiting.append(look)
        stirs.add(look)
        if look.shook:
            shakes.append(look.time)
        while len(waiting) > 3 and look.time - waiting[0].time > _SECONDS_AHEAD:
            yield advance()
    while waiting:
        yield advance()


def _looks(glimpses: Iterable[Glimpse], contrast: int) -> Iterator[Look]:
    last: Look | None = None
    for glimpse in glimpses:
        if last is None:
            sketcher = Sketcher(glimpse.frame)
        sketch = sketcher.sketch(glimpse.frame)
        previous, gap = (last.sketch, glimpse.time - last.time) if last else (sketch, 0.0)
        moved, shook = _movement(sketch, previous, contrast)
        distances = (sketch.novelty(previous), sketch.palette_distance(previous)) if moved.mean() > 0.1 else (0.0, 0.0)
        last = Look(glimpse.time, glimpse.frame, sketch, gap, moved, shook, *distances)
        yield last


def _movement(sketch: Sketch, previous: Sketch, contrast: int) -> tuple[Cells, bool]:
    """What moved, apart from the camera's shake, and whether it shook."""
    moved = changed(sketch.difference(previous), contrast)
    rows, columns = np.nonzero(moved)
    sixteenths = np.bincount(4 * rows // moved.shape[0] * 4 + 4 * columns // moved.shape[1])
    if np.count_nonzero(sixteenths) < 4:
        return moved, False
    beyond_shake = changed(sketch.difference(previous, shaky=True), contrast)
    shook = np.count_nonzero(moved & ~near(beyond_shake)) > 0.5 * len(rows)
    return (beyond_shake if shook else moved), shook


def _is_cut(before: Look | None, look: Look, after: Look | None) -> bool:
    """A cut changes much more than the movement on either side of it does."""
    if look.novelty < 0.25:
        return False
    sides = [side for side in (before, after) if side]
    # Movement adds up over a longer gap, though less than in proportion.
    reach = max(1.0, look.gap / LOOK_STEP) ** 0.5
    usual_colours = max((side.palette_distance for side in sides), default=0.0)
    usual_novelty = max((side.novelty for side in sides), default=0.0)
    new_colours = look.palette_distance >= min(0.6, 0.15 * reach + 2 * usual_colours)
    return new_colours or look.novelty >= reach * (0.3 + 2 * usual_novelty)


class _Stirs:
    """A running sum, over a sliding window, of the time for which each cell stirred."""

    def __init__(self) -> None:
        self._window: deque[tuple[float, float, NDArray[np.float32]]] = deque()
        self._recent: deque[tuple[float, Cells]] = deque()
        self._total: NDArray[np.float32] = np.zeros((), np.float32)

    def add(self, look: Look) -> None:
        while self._recent and look.time - self._recent[0][0] > _STIR_SECONDS:
            self._recent.popleft()
        # A pan or a cut moves everything, which says nothing of any one place.
        self._recent.append((look.time, look.moved & (look.moved.mean() < _BUSY_SHARE)))
        stirred = near(np.logical_or.reduce([cells for _, cells in self._recent]))
        # After a long still, as at a variable frame rate, a change is no sign that it was changing all along.
        seconds = stirred * np.float32(look.gap if look.gap < 2.1 else _STIR_SECONDS)
        self._window.append((look.time, look.gap, seconds))
        self._total = self._total + seconds

    def around(self, look: Look) -> NDArray[np.float32]:
        while self._window[0][0] < look.time - _SECONDS_BEHIND:
            self._total = self._total - self._window.popleft()[2]
        first, gap, _ = self._window[0]
        return self._total / np.float32(max(_SHORTEST_WINDOW, self._window[-1][0] - first + gap))


def _reach(cells: NDArray[np.generic]) -> int:
    return max(1, round(NEAR * max(cells.shape)))
