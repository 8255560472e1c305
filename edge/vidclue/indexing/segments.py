"""Cut a recording into scenes, and the scenes into the segments that are the graph's nodes."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vidclue.profile.method import MethodSettings
from vidclue.records import Frame, ScreenText, Segment, Span

SHOT_CHANGE = 0.12
"""Taken off the cosine at an edit. A new angle on the same subject is still the same scene."""
TITLE_SECONDS = 4.0
"""Text that is gone sooner is a sign or a subtitle in the picture, not the title of a slide."""


def segments(
    duration: float,
    frames: Sequence[Frame],
    titles: Sequence[ScreenText],
    speech: Sequence[Span],
    settings: MethodSettings,
) -> tuple[Segment, ...]:
    edges = [0.0, *_scene_cuts(duration, frames, titles, settings), duration]
    pauses = [passage.start for passage in speech]
    return tuple(
        Segment(start, end, scene)
        for scene, (first, last) in enumerate(pairwise(edges))
        for start, end in pairwise([first, *_splits(Span(first, last), pauses, settings.longest_segment), last])
    )


def _scene_cuts(
    duration: float, frames: Sequence[Frame], titles: Sequence[ScreenText], settings: MethodSettings
) -> list[float]:
    """Where the picture or the title changes. Of two cuts too close together, the sharper one stays."""
    likeness = [(float(np.dot(a.vector, b.vector)) - SHOT_CHANGE * b.cut, b.start) for a, b in pairwise(frames)]
    candidates = [(cosine, time) for cosine, time in likeness if cosine < settings.cut_below]
    candidates += [(settings.cut_below, shown.start) for shown in titles if shown.seconds >= TITLE_SECONDS]
    cuts = [0.0, duration]
    for _, time in sorted(candidates):
        at = bisect_left(cuts, time)
        if 0 < at < len(cuts) and min(time - cuts[at - 1], cuts[at] - time) >= settings.shortest_segment:
            cuts.insert(at, time)
    return cuts[1:-1]


def _splits(scene: Span, pauses: Sequence[float], longest: float) -> list[float]:
    """Even splits of a long scene, each moved to the start of a passage if one is near."""
    count = max(1, math.ceil(scene.seconds / longest))
    step = scene.seconds / count
    splits = []
    for place in range(1, count):
        even = scene.start + place * step
        near = pauses[bisect_left(pauses, even - step / 3) : bisect_left(pauses, even + step / 3)]
        splits.append(min(near, key=lambda pause: abs(pause - even), default=even))
    return splits
