"""Noticing the damage that a demuxer skips without a word."""

import math
from collections.abc import Iterator

from av.container import InputContainer
from av.stream import Stream

from vidclue.media.packets import Packet, seconds
from vidclue.media.recording import Recording, read_packets
from vidclue.records import Span

_SHORTEST_HOLE = 1.0
_FRAMING_BYTES = 2048
# These cannot express a pause, so missing time is enough to tell.
_UNBROKEN = {"flac", "ogg"}


def packets_noting_holes(
    container: InputContainer, recording: Recording, stream: Stream, start: float, holes: list[Span]
) -> Iterator[Packet]:
    """Like `read_packets`. Where both time and bytes are missing between two packets, that range is added to `holes`.

    Missing time alone is a paused recorder, or a track that has nothing to say.
    """
    has_sample_table = container.format.name.startswith("mov")
    unbroken = container.format.name in _UNBROKEN and stream.type == "audio"
    latest, position, other_bytes = math.inf, None, 0
    for packet in read_packets(container, recording, stream, start, with_others=True):
        if packet.stream_index != stream.index:
            other_bytes += packet.size
            continue
        stamp = packet.pts if packet.pts is not None else packet.dts
        if stamp is not None:
            time = seconds(stamp, stream) - recording.origin
            skipped = packet.pos - position if position and packet.pos and not has_sample_table else 0
            if time - latest > _SHORTEST_HOLE and (unbroken or skipped > 2 * other_bytes + _FRAMING_BYTES):
                holes.append(Span(latest, time))
            latest = time if math.isinf(latest) else max(latest, time)
        position, other_bytes = packet.pos and packet.pos + packet.size, 0
        yield packet
