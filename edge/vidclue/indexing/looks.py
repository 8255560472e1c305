"""Each glimpse of a video, set among its neighbours: what moved, whether it is a cut, and what never keeps still."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from vidclue.indexing.sketches import Cells, Sketch, Sketcher, near, reach
from vidclue.indexing.transitions import LEAST_CUT_NOVELTY, Transition, is_cut, is_jolt, transition
from vidclue.media.scanning import Glimpse

# A place is restless if it stirs for most of the seconds around. A change counts as stirring for a moment after it,
# long enough that a clock's seconds are restless and short enough that a slide every two seconds is not.
_SECONDS_BEHIND, _SECONDS_AHEAD = 12.0, 10.0
_SHORTEST_WINDOW = 8.0
_STIR_SECONDS, _LONGEST_STIR = 0.7, 1.1
_RESTLESS_SHARE = 0.6
_BUSY_SHARE = 0.3
_TEXT_HEIGHT = 0.08
# One page of text that replaces another can pass for a shake, so it takes several.
_FEWEST_SHAKES, _SHAKE_MEMORY = 4, 15.0
_LOOKS_AHEAD = 4


@dataclass(frozen=True, slots=True)
class Look:
    time: float
    frame: av.VideoFrame
    after_skip: bool
    sketch: Sketch
    arrival: Transition
    """From the look before."""


@dataclass(frozen=True)
class Moment:
    look: Look
    cut: bool
    jolt: bool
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
        margin = 2 * reach(zones)
        for left, top, width, height, _ in cv2.connectedComponentsWithStats(zones)[2][1:]:
            # A zone as low as a line of text is the end of a clock, whose slower digits stand to its left.
            if height - margin <= _TEXT_HEIGHT * len(zones):
                zones[top : top + height, max(0, left - 5 * (height - margin)) : left + width] = 1
        return near(zones.astype(bool))

    def unusual(self, look: Look) -> Cells:
        """What moved on the way to a look near this one, outside the restless zones."""
        return look.arrival.moved & ~self.restless


def moments(glimpses: Iterable[Glimpse], contrast: int) -> Iterator[Moment]:
    """Runs some seconds behind the decoder, since telling noise from news takes seeing what comes next."""
    window = _Window()
    for look in _looks(glimpses, contrast):
        window.add(look)
        while len(window.waiting) > _LOOKS_AHEAD and look.time - window.waiting[0].time > _SECONDS_AHEAD:
            yield window.release()
    while window.waiting:
        yield window.release()


def _looks(glimpses: Iterable[Glimpse], contrast: int) -> Iterator[Look]:
    last: Look | None = None
    for glimpse in glimpses:
        if last is None:
            sketcher = Sketcher(glimpse.frame)
        sketch = sketcher.sketch(glimpse.frame)
        before, seconds = (last.sketch, glimpse.time - last.time) if last else (sketch, 0.0)
        arrival = transition(before, sketch, seconds, contrast)
        last = Look(glimpse.time, glimpse.frame, glimpse.after_skip, sketch, arrival)
        yield last


class _Window:
    def __init__(self) -> None:
        self.waiting: deque[Look] = deque()
        self._behind: list[Transition] = []
        self._stirs = _Stirs()
        self._shakes: deque[float] = deque(maxlen=_FEWEST_SHAKES)

    def add(self, look: Look) -> None:
        self.waiting.append(look)
        self._stirs.add(look)

    def release(self) -> Moment:
        look = self.waiting.popleft()
        later = list(islice(self.waiting, _LOOKS_AHEAD + 1))
        arrivals = [one.arrival for one in (look, *later)]
        sides = self._behind + arrivals[1:2]
        self._behind = arrivals[:1]
        ahead = []
        for place, one in enumerate(later[:_LOOKS_AHEAD]):
            if is_cut(one.arrival, arrivals[place : place + 3 : 2]):
                break
            ahead.append(one)
        cut, jolt = is_cut(look.arrival, sides), is_jolt(look.arrival, sides)
        until = later[0].time if later else None
        return Moment(look, cut, jolt, tuple(ahead), until, self._is_shaky(look, cut), self._stirs.around(look))

    def _is_shaky(self, look: Look, cut: bool) -> bool:
        if cut:
            self._shakes.clear()
        if look.arrival.shook:
            self._shakes.append(look.time)
        same_shot = takewhile(lambda later: later.arrival.novelty < LEAST_CUT_NOVELTY, self.waiting)
        behind = sum(look.time - time < _SHAKE_MEMORY for time in self._shakes)
        return behind + sum(later.arrival.shook for later in same_shot) >= _FEWEST_SHAKES


class _Stirs:
    """A running sum, over a sliding window, of the time for which each cell stirred."""

    def __init__(self) -> None:
        self._window: deque[tuple[float, float, NDArray[np.float32]]] = deque()
        self._recent: deque[tuple[float, Cells]] = deque()
        self._total: NDArray[np.float32] = np.zeros((), np.float32)

    def add(self, look: Look) -> None:
        while self._recent and look.time - self._recent[0][0] > _STIR_SECONDS:
            self._recent.popleft()
        moved, gap = look.arrival.moved, look.arrival.seconds
        # A pan or a cut moves everything, which says nothing of any one place.
        self._recent.append((look.time, moved & (moved.mean() < _BUSY_SHARE)))
        stirred = near(np.logical_or.reduce([cells for _, cells in self._recent]))
        # After a frame that stayed up for long, a change is no sign that the place was changing all along.
        seconds = stirred * np.float32(gap if look.after_skip else min(gap, _LONGEST_STIR))
        self._window.append((look.time, gap, seconds))
        self._total = self._total + seconds

    def around(self, look: Look) -> NDArray[np.float32]:
        while self._window[0][0] < look.time - _SECONDS_BEHIND:
            self._total = self._total - self._window.popleft()[2]
        first, gap, _ = self._window[0]
        return self._total / np.float32(max(_SHORTEST_WINDOW, self._window[-1][0] - first + gap))
