"""A container's packets, with timestamps that rise steadily from the start of the file to its end."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Stream

Packet: TypeAlias = "av.Packet[Any]"

# Broadcast formats, whose clock may restart wherever two recordings were joined.
_RESTARTING = {"mpegts", "mpeg"}
# Bare streams, as cameras export them, which hold no clock at all.
_UNTIMED = {"h264", "hevc", "mpegvideo", "m4v", "obu", "av1", "vvc"}
_LONGEST_STEP_BACK = 1.0
_LONGEST_STEP_FORWARD = 600.0
_CLOCK_CHECKS = 64
_MOST_ERRORS_IN_A_ROW = 1000


def seconds(timestamp: int | None, stream: Stream) -> float:
    """A timestamp or duration of this stream on the file's own clock."""
    base = stream.time_base
    return timestamp * base.numerator / base.denominator if timestamp and base else 0.0


def has_steady_clock(container: InputContainer) -> bool:
    """Whether timestamps can be trusted to seek by. This moves the read position."""
    if container.format.name in _UNTIMED:
        return False
    if container.format.name not in _RESTARTING:
        return True
    stream = (container.streams.video or container.streams.audio)[0]
    size = container.size or 0
    times = []
    for check in range(_CLOCK_CHECKS):
        container.seek(size * check // _CLOCK_CHECKS, unsupported_byte_offset=True)
        stamps = (packet.dts for packet in islice(demux(container, stream), 30) if packet.dts is not None)
        if (stamp := next(stamps, None)) is not None:
            times.append(seconds(stamp, stream))
    return not any(_is_jump(later - earlier) for earlier, later in pairwise(times))


def demux(container: InputContainer, *streams: Stream) -> Iterator[Packet]:
    """The packets from the read position on, past any stretch that cannot be read. None is empty."""
    errors = 0
    while errors < _MOST_ERRORS_IN_A_ROW:
        try:
            for packet in container.demux(*streams):
                if packet.size:
                    errors = 0
                    yield packet
        except av.FFmpegError:
            errors += 1
        else:
            return


def demux_retimed(container: InputContainer) -> Iterator[Packet]:
    """The sound and picture of a newly opened file, with missing timestamps counted and restarts closed up."""
    shift = 0.0
    shifts: dict[int, float] = {}
    due: dict[int, float] = {}
    for packet in demux(container, *container.streams.video, *container.streams.audio):
        stream = packet.stream
        stamp = packet.dts if packet.dts is not None else packet.pts
        if stamp is None:
            time, lead = due.get(stream.index, 0.0), 0
        else:
            own = seconds(stamp, stream)
            time = own + shifts.setdefault(stream.index, shift)
            if _is_jump(time - due.get(stream.index, time)):
                # The first stream to meet a restart sets the shift. The others adopt it, which keeps them in step.
                if _is_jump(own + shift - due[stream.index]):
                    shift = due[stream.index] - own
                shifts[stream.index] = shift
                time = own + shift
            lead = packet.pts - stamp if packet.pts is not None else 0
        packet.dts = round(time / seconds(1, stream))
        packet.pts = packet.dts + lead
        due[stream.index] = time + seconds(packet.duration, stream)
        yield packet


def _is_jump(step: float) -> bool:
    return not -_LONGEST_STEP_BACK <= step <= _LONGEST_STEP_FORWARD
