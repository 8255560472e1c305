"""Everything that moved in a fixed view."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from vidclue.records import Citation, Frame, Scope, Window
from vidclue.store.contents import Store

PAUSE = 4.0
"""Seconds of stillness that end one movement."""


def activity(store: Store, scope: Scope) -> list[Citation]:
    """By recording time. Videos without one come after, in the order of their names."""
    moved = [one for window in scope for one in _movements(window, store.findings(window.video.id, ["picture"]).frames)]
    return sorted(moved, key=_when)


def _when(moved: Citation) -> tuple[float, Path, float]:
    began = moved.video.recorded_at
    return began.timestamp() + moved.start if began else math.inf, moved.video.path, moved.start


def _movements(window: Window, frames: Sequence[Frame]) -> Iterator[Citation]:
    """Runs of frames that each differ from the one before. The score is the largest share of the picture that did."""
    runs: list[list[Frame]] = []
    for frame in frames[1:]:
        if frame.change > 0:
            if not runs or frame.start - runs[-1][-1].start > PAUSE:
                runs.append([])
            runs[-1].append(frame)
    for run in runs:
        # The last frame of a run shows the view at rest again, and stands for all the time until the next.
        end = min(run[-1].end, max(run[-1].start, run[0].start + 1))
        change = max(frame.change for frame in run)
        moved = Citation(run[0].start, end, window.video, "visual", f"{change:.1%} of the picture moved", change)
        if window.overlap(moved) > 0:
            yield moved
