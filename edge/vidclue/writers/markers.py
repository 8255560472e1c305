"""Hits as markers on an OpenTimelineIO timeline, for video editors."""

import math
import textwrap
from collections.abc import Sequence
from fractions import Fraction

from opentimelineio import core, schema
from opentimelineio.opentime import RationalTime, TimeRange

from vidclue.records import Citation, Video

COLOURS = {"speech": "BLUE", "screen": "YELLOW", "visual": "GREEN"}
SOUND_ONLY_RATE = Fraction(25)
# Containers round timestamps, Matroska to the millisecond, so a frame's time may lie just before the frame.
TIMESTAMP_ROUNDING = 0.001


def hits_otio(hits: Sequence[Citation], title: str) -> bytes:
    """A timeline with each video that has a hit, whole and one after another, and its hits as clip markers."""
    pictures = schema.Track(name="Video", kind=schema.TrackKind.Video)
    sounds = schema.Track(name="Audio", kind=schema.TrackKind.Audio)
    for video in dict.fromkeys(hit.video for hit in hits):
        clip = _clip(video)
        marked = clip.clone()
        marked.markers.extend(_marker(hit) for hit in sorted(hits, key=lambda hit: hit.start) if hit.video == video)
        pictures.append(marked if video.has_picture else schema.Gap(duration=clip.duration()))
        if video.has_sound:
            sounds.append(clip if video.has_picture else marked)
        else:
            sounds.append(schema.Gap(duration=clip.duration()))
    document: str = core.serialize_json_to_string(schema.Timeline(name=title, tracks=[pictures, sounds]))
    return document.encode()


def _clip(video: Video) -> schema.Clip:
    whole = _frames(video, 0, video.duration)
    media = schema.ExternalReference(target_url=video.path.absolute().as_uri(), available_range=whole)
    return schema.Clip(name=video.path.name, media_reference=media, source_range=whole)


def _marker(hit: Citation) -> schema.Marker:
    return schema.Marker(
        name=textwrap.shorten(hit.text, 60, placeholder="…") or hit.source,
        marked_range=_frames(hit.video, hit.start, hit.end),
        color=COLOURS[hit.source],
        comment=hit.text,
        metadata={"vidclue": {"source": hit.source, "score": float(hit.score)}},
    )


def _frames(video: Video, start: float, end: float) -> TimeRange:
    """The whole frames on screen from `start` to `end`. The rate stays exact, since a rounded one drifts."""
    rate = float(Fraction(video.frame_rate or SOUND_ONLY_RATE))
    first = math.floor((start + TIMESTAMP_ROUNDING) * rate)
    count = max(1, math.ceil((end - TIMESTAMP_ROUNDING) * rate) - first)
    return TimeRange(RationalTime(first, rate), RationalTime(count, rate))
