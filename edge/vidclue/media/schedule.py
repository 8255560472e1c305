"""Which packets deserve decoding, judged by their times and sizes alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from statistics import median

import av

LOOK_STEP = 0.39
"""Seconds between looks at the picture: just under 0.4, which is a whole number of frames at most rates."""

_LARGEST_GROUP_BYTES = 32 << 20
_LARGEST_GROUP_PACKETS = 2000
# Below this many bytes a second, video decodes so fast that leaving any of it out is not worth the coarser times.
_COSTLY_BYTE_RATE = 25_000
_STANDS_OUT = 2.0


@dataclass(frozen=True, slots=True)
class Coded:
    """A packet, and the time at which its frame shows."""

    time: float
    packet: av.Packet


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


def groups(stream: Iterable[Coded], end: float) -> Iterator[Group]:
    """The groups that hold every frame before `end`."""
    held: list[Coded] = []
    size = 0
    for coded in stream:
        is_key = coded.packet.is_keyframe
        if held and (is_key or size > _LARGEST_GROUP_BYTES or len(held) >= _LARGEST_GROUP_PACKETS):
            yield Group(held, coded.time if is_key else None)
            held, size = [], 0
            if coded.time >= end:
                return
        held.append(coded)
        size += coded.packet.size
    if held:
        yield Group(held, None)


def plan(group: Group, last_look: float, end: float, longest_gap: float) -> Plan:
    """Look every `LOOK_STEP`, but leave out the last `longest_gap` seconds of a costly group where nothing stands out.

    No later frame depends on the end of a group, so it is the only stretch that can be left out whole.
    """
    highs = accumulate((coded.time for coded in group.coded), max)
    # A frame that shows after all those decoded before it is one that others refer to, so looking at it is free.
    anchors = [coded for coded, high in zip(group.coded, highs, strict=True) if coded.time == high]
    times = [time for time in _look_times(group, {coded.time for coded in anchors}, last_look) if time < end]
    if group.next_keyframe is not None and _is_costly(group, group.next_keyframe):
        needed = max(group.next_keyframe - longest_gap - 0.01, _last_standout(anchors))
        times = times[: sum(time < needed for time in times) + 1]
    elif times or (group.next_keyframe is None and group.coded[0].time < end):
        past_end = (place for place, coded in enumerate(group.coded) if coded.time > end + longest_gap)
        last = max((place for place, coded in enumerate(group.coded) if coded.time in times[-1:]), default=0)
        return Plan(group.coded[: max(last + 1, next(past_end, len(group.coded)))], times)
    last = max((place for place, coded in enumerate(group.coded) if times and coded.time <= times[-1]), default=-1)
    return Plan(group.coded[: last + 1], times)


def _look_times(group: Group, anchors: set[float], last_look: float) -> Iterator[float]:
    first = group.coded[0]
    shown = sorted(coded.time for coded in group.coded if not coded.packet.is_discard)
    # Encoders put keyframes at cuts, so a look there gets the time of the cut exactly.
    key = first.time if first.packet.is_keyframe and len(group.coded) > 3 else None
    for time, until in zip(shown, [*shown[1:], group.next_keyframe], strict=False):
        step = LOOK_STEP if time in anchors else 1.3 * LOOK_STEP
        stays = until is None or until - time >= LOOK_STEP
        if time - last_look >= step or (time > last_look and (stays or time == key)):
            last_look = time
            yield time


def _is_costly(group: Group, until: float) -> bool:
    seconds = until - group.coded[0].time
    is_dense = len(group.coded) * LOOK_STEP > 2 * seconds
    return is_dense and sum(coded.packet.size for coded in group.coded[1:]) > _COSTLY_BYTE_RATE * seconds


def _last_standout(anchors: list[Coded]) -> float:
    """The time of the last packet that is so much larger than its like that it may hold a cut."""
    first, *others = anchors
    usual = median(coded.packet.size for coded in others) if others else 0
    return max((coded.time for coded in others if coded.packet.size > _STANDS_OUT * usual), default=first.time)
