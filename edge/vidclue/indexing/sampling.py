"""Choosing the frames that are worth a model's time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from vidclue.indexing.looks import Look, Moment, near
from vidclue.indexing.sketches import Cells, changed
from vidclue.profile.picture import PictureSettings

LONGEST_STRIDE = 6.0
"""While something moves through the view, samples are at most this many seconds apart."""

_SHORTEST_STRIDE = 0.7
# What has just come into view shows better a moment later, and an encoder needs a moment to sharpen a new picture.
_SETTLING_SECONDS = 0.9
_CALM_SECONDS = 1.2
# A picture of which this share is new is sampled at the full rate, and one with half of that at a quarter of the rate.
_BUSY_NOVELTY = 0.35
# Light drifts, so a difference that crept in without any movement counts only once it is this many levels.
_CREEP_CONTRAST = 48
# Something large that moves casts shadows and reflections apart from itself, up to this share of its own area.
_SIDE_EFFECTS = 0.02


@dataclass(frozen=True, slots=True)
class Sample:
    """A look that stands for the picture from `start` until the next sample."""

    start: float
    look: Look
    cut: bool
    change: float
    is_new: bool
    """False if it only follows movement that the sample before already showed."""
    restless: Cells


def samples(moments: Iterable[Moment], start: float, settings: PictureSettings) -> Iterator[Sample]:
    """The first sample starts at `start`. Moments before that only tell what the picture was."""
    vigil: _Vigil | None = None
    for moment in moments:
        look = moment.look
        if moment.until is not None and moment.until <= start + 1e-6:
            continue
        if vigil is None:
            sample = _first(moment, start)
        elif look.time > vigil.kept.look.time:
            sample = vigil.consider(moment)
        else:
            continue
        if sample:
            vigil = _Vigil(sample, vigil, settings)
            yield sample


def _first(moment: Moment, start: float) -> Sample:
    """The picture that is showing at `start`. It is a change only if it came just then."""
    look = moment.look
    came_now = look.time >= start - 1e-6
    change = (
        float((look.moved & ~moment.restless).mean())
        if came_now and not (moment.shaky and look.moved.mean() < 0.01)
        else 0.0
    )
    return Sample(start, look, start == 0 or (came_now and moment.cut), change, True, moment.restless)


class _Vigil:
    """Watches for a reason to replace one sample.

    What differs from it is either the trail of something that was already moving in it, or news. News is sampled
    before it can vanish, and a trail at leisure.
    """

    def __init__(self, kept: Sample, before: "_Vigil | None", settings: PictureSettings) -> None:
        self.kept = kept
        self._settings = settings
        self._moving_since = kept.start if kept.is_new or before is None else before._moving_since
        self._was_moving: Cells | None = None
        self._stirred = np.zeros_like(kept.restless)
        self._cut_at: float | None = None
        self._news_at: float | None = None

    def consider(self, moment: Moment) -> Sample | None:
        look, calm = moment.look, ~moment.restless
        elapsed = look.time - self.kept.look.time
        moved = look.moved & calm
        if self._was_moving is None:
            self._was_moving = moved
        self._stirred |= moved
        if moment.cut:
            self._cut_at = look.time
        if self._cut_at is not None and look.time - self.kept.start >= _SHORTEST_STRIDE:
            return self._sample(moment, self._cut_at, self._clearest(moment), is_new=True)

        difference = look.sketch.difference(self.kept.look.sketch, shaky=moment.shaky)
        differs = changed(difference, self._settings.contrast)
        if not differs.any():
            self._news_at = None
            return None
        stirred = near(self._stirred)
        counts = differs & calm & (stirred | (difference > _CREEP_CONTRAST))
        is_due = moment.until is None or moment.until - self.kept.look.time > self._settings.shortest_event + 0.01
        if counts.any():
            trail = _touching(stirred, self._was_moving)
            has_settled = not any((a.moved & calm).any() for a in moment.ahead if a.time - look.time <= _CALM_SECONDS)
            if (counts & ~trail).sum() <= _SIDE_EFFECTS * trail.sum():
                self._news_at = None
            elif self._news_at is None:
                self._news_at = look.time
            if (has_settled and bool(moment.ahead) and look.time - self.kept.start >= _SHORTEST_STRIDE) or (
                self._news_at is not None and is_due
            ):
                return self._sample(moment, self._news_at or look.time, self._clearest(moment), is_new=True)
            if elapsed >= np.clip(self.kept.look.time - self._moving_since, 2.0, LONGEST_STRIDE):
                return self._sample(moment, look.time, look, is_new=False)
        if is_due and moment.until is not None:
            pace = (look.sketch.novelty(self.kept.look.sketch) / _BUSY_NOVELTY) ** 2
            if pace * (moment.until - self.kept.look.time) > self._settings.shortest_event:
                return self._sample(moment, look.time, look, is_new=False)
        return None

    def _clearest(self, moment: Moment) -> Look:
        """The last look of the next moment that still shows what this one shows."""
        look, calm = moment.look, ~moment.restless
        news = self._differs(look, moment) & calm
        clearest = look
        for later in moment.ahead:
            is_soon = later.time - look.time <= _SETTLING_SECONDS
            if not is_soon or later.novelty > 0.2 or (self._differs(later, moment) & calm).sum() < 0.8 * news.sum():
                break
            clearest = later
        return clearest

    def _differs(self, look: Look, moment: Moment) -> Cells:
        return changed(look.sketch.difference(self.kept.look.sketch, shaky=moment.shaky), self._settings.contrast)

    def _sample(self, moment: Moment, start: float, look: Look, *, is_new: bool) -> Sample:
        cut = self._cut_at is not None
        return Sample(start, look, cut, float(self._differs(look, moment).mean()), is_new, moment.restless)


def _touching(cells: Cells, seeds: Cells) -> Cells:
    """The connected pieces of `cells` that hold a seed."""
    count, labels = cv2.connectedComponents(cells.view(np.uint8))
    is_seeded = np.zeros(count, bool)
    is_seeded[labels[seeds]] = True
    return np.asarray(is_seeded[labels] & cells)
