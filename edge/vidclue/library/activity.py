"""Everything that moved in a fixed view."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from vidclue.indexing.activity import activities
from vidclue.records import Citation, Frame, Scope, Window
from vidclue.store.contents import Store


def activity(store: Store, scope: Scope) -> list[Citation]:
    """By recording time. Videos without one come after, in the order of their names."""
    moved = [one for window in scope for one in _movements(window, store.findings(window.video.id, ["picture"]).frames)]
    return sorted(moved, key=_when)


def _when(moved: Citation) -> tuple[float, Path, float]:
    return moved.recorded_at.timestamp() if moved.recorded_at else math.inf, moved.video.path, moved.start


def _movements(window: Window, frames: Sequence[Frame]) -> Iterator[Citation]:
    for moved in activities(frames):
        if window.overlap(moved) > 0:
            text = f"{max(moved.change, 0.001):.1%} of the picture changed"
            yield Citation(moved.start, moved.end, window.video, "visual", text, moved.change)
