"""Choosing the frames that are worth a model's time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from vidclue.indexing.looks import Look, Moment
from vidclue.indexing.sketches import Cells, Plane, changed, near
from vidclue.profile.picture import PictureSettings

_FIRST_STRIDE, _LONGEST_STRIDE = 2.0, 6.0
STILL_SECONDS = _LONGEST_STRIDE + 2
"""While anything moves through the view a new sample soon follows, so one that lasts longer than this is a still."""

_SHORTEST_STRIDE = 0.7
# What has just come into view shows better a moment later, and an encoder needs a moment to sharpen a new picture.
_SETTLING_SECONDS, _STILL_SHOWN = 0.9, 0.8
_CALM_SECONDS = 1.2
_NOISE_SHARE = 0.01
_ROUNDING = 0.01
# A picture of which this share is new is sampled at the full rate, and one with half of that at a quarter of the rate.
_BUSY_NOVELTY = 0.35
# Light drifts, so a difference that crept in without any movement counts only once it is this many levels.
_CREEP_CONTRAST = 48
# Something large that moves casts shadows and reflections apart from itself, up to this share of its own area.
_SIDE_EFFECTS = 0.02
# While nothing moves but a small restless patch, only a slow drift can set the picture apart, so it is seldom compared.
_IDLE_SHARE, _IDLE_SECONDS = 0.02, 1.5


@dataclass(frozen=True, slots=True)
class Sample:
    """A look that stands for the picture from `start` until the next sample."""

    start: float
    look: Look
    cut: bool
    change: float
    is_still: bool
    """Whether it is the first of its shot, or nothing moves in it outside the restless zones."""
    shaky: bool
    restless: Cells


def samples(moments: Iterable[Moment], start: float, settings: PictureSettings) -> Iterator[Sample]:
    """The first sample starts at `start`. Moments before that only tell what the picture was."""
    vigil: _Vigil | None = None
    for moment in moments:
        look = moment.look
        if moment.until is not None and moment.until <= start + 1e-6:
            continue
        if vigil is None:
            sample: Sample | None = _first(moment, start)
        elif look.time > vigil.kept.look.time:
            sample = vigil.consider(moment)
        else:
            continue
        if sample:
            vigil = _Vigil(sample, vigil.moving_since if vigil else start, settings)
            yield sample


def _first(moment: Moment, start: float) -> Sample:
    """The picture that is showing at `start`. It is a change only if it came just then."""
    came_now = moment.look.time >= start - 1e-6
    change = float(moment.unusual(moment.look).mean()) if came_now else 0.0
    if moment.shaky and change < _NOISE_SHARE:
        change = 0.0
    cut = start == 0 or (came_now and moment.cut)
    return Sample(start, moment.look, cut, change, True, moment.shaky, moment.restless)


class _Vigil:
    """Watches for a reason to replace one sample.

    What differs from it is either the trail of something that was already moving in it, or news. News is sampled
    before it can vanish, and a trail at leisure.
    """

    def __init__(self, kept: Sample, moving_since: float, settings: PictureSettings) -> None:
        self.kept = kept
        self.moving_since = moving_since
        self._settings = settings
        self._was_moving: Cells | None = None
        self._stirred = np.zeros_like(kept.restless)
        self._compared_at = kept.look.time
        self._cut_at: float | None = None
        self._news_at: float | None = None

    def consider(self, moment: Moment) -> Sample | None:
        look = moment.look
        moved = moment.unusual(look)
        self._stirred |= moved
        if self._was_moving is None:
            self._was_moving = moved & (look.after_skip or look.arrival.seconds <= _CALM_SECONDS)
        if moment.cut:
            self._cut_at = look.time
        if (self._cut_at is not None or moment.jolt) and look.time - self.kept.start >= _SHORTEST_STRIDE:
            return self._news(moment, self._cut_at or look.time)
        is_idle = not self._stirred.any() and look.arrival.moved.mean() < _IDLE_SHARE
        if is_idle and look.time - self._compared_at < _IDLE_SECONDS:
            return None
        self._compared_at = look.time
        return self._for_a_change(moment, self._was_moving) or self._for_novelty(moment)

    def _for_a_change(self, moment: Moment, was_moving: Cells) -> Sample | None:
        """A sample of what differs outside the restless zones, if it is time for one."""
        look = moment.look
        difference, stirred = self._difference(look, moment), near(self._stirred)
        differs = changed(difference, self._settings.contrast) & ~moment.restless
        differs &= stirred | (difference > _CREEP_CONTRAST)
        if not differs.any():
            self._news_at = None
            return None
        trail = _touching(stirred, was_moving)
        is_news = (differs & ~trail).sum() > _SIDE_EFFECTS * trail.sum()
        self._news_at = (self._news_at or look.time) if is_news else None
        has_settled = _has_settled(moment) and look.time - self.kept.start >= _SHORTEST_STRIDE
        if has_settled or (is_news and self._is_last_chance(moment)):
            return self._news(moment, self._news_at or look.time)
        stride = min(max(_FIRST_STRIDE, self.kept.look.time - self.moving_since), _LONGEST_STRIDE)
        return self._sample(moment, look.time, look) if look.time - self.kept.look.time >= stride else None

    def _for_novelty(self, moment: Moment) -> Sample | None:
        """The more of the picture is new, restless or not, the sooner it is sampled."""
        look = moment.look
        if moment.until is None or not self._is_last_chance(moment) or not self._differs(look, moment).any():
            return None
        pace = (look.sketch.novelty(self.kept.look.sketch) / _BUSY_NOVELTY) ** 2
        is_due = pace * (moment.until - self.kept.look.time) > self._settings.shortest_event
        return self._sample(moment, look.time, look) if is_due else None

    def _is_last_chance(self, moment: Moment) -> bool:
        """Whether an event that began just after the kept sample may be over by the next look."""
        return moment.until is None or moment.until - self.kept.look.time > self._settings.shortest_event + _ROUNDING

    def _news(self, moment: Moment, start: float) -> Sample:
        """A sample from the last look of the next moment that still shows what this one shows."""
        self.moving_since = start
        calm = ~moment.restless
        extent = (self._differs(moment.look, moment) & calm).sum()
        clearest = moment.look
        for later in moment.ahead:
            is_soon = later.time - moment.look.time <= _SETTLING_SECONDS and later.arrival.novelty < _BUSY_NOVELTY / 2
            if not is_soon or (self._differs(later, moment) & calm).sum() < _STILL_SHOWN * extent:
                break
            clearest = later
        return self._sample(moment, start, clearest)

    def _sample(self, moment: Moment, start: float, look: Look) -> Sample:
        cut = self._cut_at is not None
        is_still = cut or _has_settled(moment) or not moment.unusual(look).any()
        change = float(self._differs(look, moment).mean())
        return Sample(start, look, cut, change, is_still, moment.shaky, moment.restless)

    def _difference(self, look: Look, moment: Moment) -> Plane:
        return look.sketch.difference(self.kept.look.sketch, shaky=moment.shaky)

    def _differs(self, look: Look, moment: Moment) -> Cells:
        return changed(self._difference(look, moment), self._settings.contrast)


def _has_settled(moment: Moment) -> bool:
    """Whether the picture is seen to keep still for a while, outside the restless zones."""
    if not moment.ahead:
        return False
    soon = [look for look in moment.ahead if look.time - moment.look.time <= _CALM_SECONDS]
    if not soon and moment.ahead[0].after_skip:
        soon = [moment.ahead[0]]
    return not any(moment.unusual(look).any() for look in soon)


def _touching(cells: Cells, seeds: Cells) -> Cells:
    """The connected pieces of `cells` that hold a seed."""
    labels = cv2.connectedComponents(cells.view(np.uint8))[1]
    return np.isin(labels, labels[seeds & cells], kind="table")
