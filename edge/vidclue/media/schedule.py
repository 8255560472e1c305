"""Which packets deserve decoding, judged by their times and sizes alone."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

from vidclue.media.packets import Packet

LOOK_STEP = 0.5
"""The most seconds between looks at the picture, except at the end of a costly group."""

_ROUNDING = 0.01
_LARGEST_GROUP_BYTES = 32 << 20
_LARGEST_GROUP_PACKETS = 2000
# Below this many bytes a second, video decodes so fast that leaving any of it out is not worth the coarser times.
_COSTLY_BYTE_RATE = 25_000
_STANDS_OUT = 2.0
_X264_WITH_ONE_REFERENCE = re.compile(rb"x264 - core \d+[ -~]* ref=1 ")
_H264_IDR_SLICE = 5


@dataclass(frozen=True, slots=True)
class Coded:
    """A packet, and the time at which its frame shows."""

    time: float
    packet: Packet


@dataclass(frozen=True, slots=True)
class Group:
    """Packets in decoding order, from a keyframe up to the next. One too large to hold comes in pieces."""

    coded: list[Coded]
    next_keyframe: float | None
    """None for a piece that the next piece depends on, and at the end."""


@dataclass(frozen=True, slots=True)
class Plan:
    """The packets to decode, and the times of the frames to look at."""

    coded: list[Coded]
    times: list[float]
    skips_end: bool = False


def groups(stream: Iterable[Coded], end: float) -> Iterator[Group]:
    """The groups that hold every frame before `end`."""
    held: list[Coded] = []
    size = 0
    for coded in stream:
        # One late timestamp may be damage, so it takes two to end.
        if len(held) == 1 and min(held[0].time, coded.time) >= end:
            return
        is_key = coded.packet.is_keyframe
        if held and (is_key or size > _LARGEST_GROUP_BYTES or len(held) >= _LARGEST_GROUP_PACKETS):
            yield Group(held, coded.time if is_key else None)
            held, size = [], 0
        held.append(coded)
        size += coded.packet.size
    if held:
        yield Group(held, None)


def has_plain_anchors(first: Packet) -> bool:
    """Whether a stream's first packet vouches that each P-frame refers only to the P-frame before it.

    x264 writes its settings there, and that is how its fast presets work, which screen recorders use.
    """
    return bool(_X264_WITH_ONE_REFERENCE.search(memoryview(first)[:2048]))


def plan(group: Group, last_look: float, end: float, longest_gap: float, *, plain_anchors: bool) -> Plan:
    """Look every `LOOK_STEP`, but leave out the last `longest_gap` seconds of a costly group where nothing stands out.

    No later frame depends on the end of a group, so that can be left out whole.
    """
    highs = accumulate((coded.time for coded in group.coded), max)
    # An anchor shows after all that were decoded before it. Other frames depend on it, so looking at it is free.
    anchors = [coded for coded, high in zip(group.coded, highs, strict=True) if coded.time == high]
    anchor_times = {coded.time for coded in anchors}
    times = [time for time in _look_times(group, anchor_times, last_look) if time < end]
    if group.next_keyframe is None:
        return Plan(_up_to(group.coded, end), times)
    if not times:
        return Plan([], [])
    skips_end = _is_costly(group, group.next_keyframe)
    if skips_end:
        needed = max(group.next_keyframe - longest_gap - _ROUNDING, _last_standout(anchors))
        times = times[: sum(time < needed for time in times) + 1]
    only_anchors = plain_anchors and _keeps_the_settings(anchors[0].packet) and anchor_times.issuperset(times)
    return Plan(_up_to(anchors if only_anchors else group.coded, times[-1] if skips_end else end), times, skips_end)


def _up_to(packets: list[Coded], time: float) -> list[Coded]:
    """The packets as far as the last that shows by `time`."""
    return packets[: max((place + 1 for place, coded in enumerate(packets) if coded.time <= time), default=0)]


def _look_times(group: Group, anchors: set[float], last_look: float) -> Iterator[float]:
    """As few frames as keep the gaps within the step, and anchors wherever those are close enough together."""
    shown = sorted(coded.time for coded in group.coded if not coded.packet.is_discard)
    edges = [last_look, *sorted(anchors)]
    sparse = [(a, b) for a, b in pairwise(edges) if b - a > LOOK_STEP + _ROUNDING]
    candidates = [time for time in shown if time in anchors or any(a < time < b for a, b in sparse)]
    # Encoders put keyframes at cuts, so a look there gets the time of the cut exactly.
    key = group.coded[0].time if len(group.coded) > 3 else None
    for time, following in pairwise([*candidates, math.inf if group.next_keyframe is None else group.next_keyframe]):
        if time > last_look and (following - last_look > LOOK_STEP + _ROUNDING or time == key):
            last_look = time
            yield time


def _keeps_the_settings(keyframe: Packet) -> bool:
    """Whether an H.264 keyframe opens with its picture. In a joined file, it may bring another encoder's headers."""
    return keyframe.size > 4 and memoryview(keyframe)[4] & 0x1F == _H264_IDR_SLICE


def _is_costly(group: Group, until: float) -> bool:
    seconds = until - group.coded[0].time
    is_dense = len(group.coded) * LOOK_STEP > 2 * seconds
    return is_dense and sum(coded.packet.size for coded in group.coded[1:]) > _COSTLY_BYTE_RATE * seconds


def _last_standout(anchors: list[Coded]) -> float:
    """The time of the last packet that is so much larger than its like that it may hold a cut."""
    first, *others = anchors
    usual = median(coded.packet.size for coded in others) if others else 0
    return max((coded.time for coded in others if coded.packet.size > _STANDS_OUT * usual), default=first.time)
