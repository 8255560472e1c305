"""How the picture got from one look to the next: by movement, by a shake of the camera, by a jolt or by a cut."""

from dataclasses import dataclass

import cv2
import numpy as np

from vidclue.indexing.sketches import Cells, Sketch, changed, near
from vidclue.media.schedule import LOOK_STEP

LEAST_CUT_NOVELTY = 0.25

_BROAD_SHARE = 0.1
_STARK_CONTRAST = 50
_SHAKE_SIXTEENTHS = 7


@dataclass(frozen=True, slots=True)
class Transition:
    seconds: float
    moved: Cells
    """What changed, apart from the camera's shake."""
    shook: bool
    """Whether edges all over the picture shifted a little."""
    novelty: float = 0.0
    stark_novelty: float = 0.0
    palette_distance: float = 0.0
    """These three are measured only if much of the picture moved."""

    @property
    def is_broad(self) -> bool:
        return bool(self.moved.mean() > _BROAD_SHARE)


def transition(before: Sketch, after: Sketch, seconds: float, contrast: int) -> Transition:
    moved, shook = changed(after.difference(before), contrast), False
    if _is_widespread(moved):
        beyond_shake = changed(after.difference(before, shaky=True), contrast)
        if np.count_nonzero(moved & ~near(beyond_shake)) > np.count_nonzero(moved) / 2:
            moved, shook = beyond_shake, True
    if not (slight := Transition(seconds, moved, shook)).is_broad:
        return slight
    novelties = after.novelty(before), after.novelty(before, _STARK_CONTRAST)
    return Transition(seconds, moved, shook, *novelties, after.palette_distance(before))


def is_cut(this: Transition, sides: list[Transition]) -> bool:
    """A cut changes much more than the movement on either side of it does."""
    if this.novelty < LEAST_CUT_NOVELTY:
        return False
    # Movement adds up over a longer gap, though less than in proportion.
    reach = max(1.0, this.seconds / LOOK_STEP) ** 0.5
    usual_colours = max((side.palette_distance for side in sides), default=0.0)
    usual_novelty = max((side.novelty for side in sides), default=0.0)
    has_new_colours = this.palette_distance >= min(0.6, 0.15 * reach + 2 * usual_colours)
    return bool(has_new_colours or this.novelty >= reach * (0.3 + 2 * usual_novelty))


def is_jolt(this: Transition, sides: list[Transition]) -> bool:
    """Whether something appeared all at once in a picture that keeps moving, such as an overlay on a slow pan."""
    if not sides or not all(side.is_broad for side in sides):
        return False
    usual = max(side.stark_novelty / side.seconds for side in sides)
    return this.stark_novelty >= 0.01 + 3 * usual * this.seconds


def _is_widespread(cells: Cells) -> bool:
    """Whether the cells lie all over the picture, as a speaker beside a slide and a word on it do not."""
    if np.count_nonzero(cells) < _SHAKE_SIXTEENTHS:
        return False
    sixteenths = cv2.resize(cells.astype(np.float32), (4, 4), interpolation=cv2.INTER_AREA) > 0
    return bool(sixteenths.sum() >= _SHAKE_SIXTEENTHS and sixteenths.any(axis=0).all())
