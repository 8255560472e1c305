"""When something moved in a fixed view, worked out from its sampled frames."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidclue.indexing.sampling import STILL_SECONDS
from vidclue.records import Frame, Span

_MOMENT = 1.0


@dataclass(frozen=True, slots=True)
class Activity(Span):
    change: float
    """The largest share of the picture that changed at once."""
    time: float
    """The frame that shows it best."""


def activities(frames: Sequence[Frame]) -> list[Activity]:
    """Each run of changes, from the first to the one after which the picture keeps still."""
    runs: list[list[Frame]] = []
    for frame in frames:
        if frame.change and runs and frame.start - runs[-1][-1].start <= STILL_SECONDS:
            runs[-1].append(frame)
        elif frame.change:
            runs.append([frame])
    return [_activity(run) for run in runs]


def _activity(run: list[Frame]) -> Activity:
    start, last = run[0].start, run[-1]
    # The last frame of a run shows the view at rest again.
    best = max(run[:-1] or run, key=lambda frame: frame.change)
    return Activity(start, max(last.start, min(last.end, start + _MOMENT)), max(f.change for f in run), best.time)
