"""Text subtitles, from inside a recording or from a file beside it. FFmpeg parses both."""

import functools
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
import webencodings
from av.stream import Disposition
from av.subtitles.subtitle import AssSubtitle

from vidclue.errors import MediaError
from vidclue.media.cues import Cue, spoken_lines
from vidclue.media.packets import Packet, demux, seconds
from vidclue.media.recording import Recording, open_container
from vidclue.media.sidecars import tags
from vidclue.records import Span, Utterance

MAX_MEGABYTES = 50

_FORMATS = {".srt": "srt", ".vtt": "webvtt", ".ass": "ass", ".ssa": "ass"}
_TEXT_CODECS = {"subrip", "srt", "webvtt", "ass", "ssa", "mov_text", "text"}
_MARGIN = 30
"""Cues that begin this long before a range may reach into it."""


@dataclass(frozen=True, slots=True)
class Subtitles:
    lines: tuple[Utterance, ...]
    language: str
    """As the file or its name gives it, such as `ger` or `pt-br`. Empty if neither does."""
    forced: bool
    """Forced subtitles hold only the foreign lines and the signs."""


def read_sidecar(path: Path, recording: Path) -> Subtitles:
    try:
        if not path.is_file():
            raise MediaError(path, "not a regular file. Remove it, or put the subtitles there.")
        if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
            raise MediaError(path, f"it is over the limit of {MAX_MEGABYTES} MB for subtitles. Check what it holds.")
        lines = _parse(path.read_bytes(), _FORMATS[path.suffix.lower()])
    except UnicodeDecodeError:
        raise MediaError(path, "its text is neither UTF-8 nor UTF-16. Save it as UTF-8.") from None
    except av.FFmpegError:
        lines = ()
    except OSError as error:
        raise MediaError(path, f"{error.strerror}. Make the file readable.") from None
    if not lines:
        raise MediaError(path, f"it holds no timed text in {path.suffix.lower()} format. Export the subtitles again.")
    labels = tags(recording, path.name) or []
    languages = [label for label in labels if label not in ("forced", "default", "transcript", "sdh", "cc")]
    return Subtitles(lines, languages[0] if languages else "", "forced" in labels)


def read_embedded(recording: Recording, span: Span) -> list[Subtitles]:
    """Each text track's lines in and around the span, the default track first. Bitmap tracks are left out."""
    if not recording.subtitle_streams:
        return []
    with open_container(recording.path) as container:
        streams = [s for s in container.streams.subtitles if s.codec_context and s.codec_context.name in _TEXT_CODECS]
        if not streams:
            return []
        if span.start > _MARGIN and recording.seekable:
            with suppress(av.FFmpegError):  # Then it is read from the start.
                container.seek(int((recording.origin + span.start - _MARGIN) * av.time_base))
        # Cues can be minutes apart, so another stream says how far the reading has got.
        pace = container.streams[recording.audio_streams[0] if recording.has_sound else recording.video_stream or 0]
        cues: dict[int, list[Cue]] = {stream.index: [] for stream in streams}
        for packet in demux(container, pace, *streams):
            if packet.stream.index in cues:
                cues[packet.stream.index] += _cues(packet, recording.origin)
            elif seconds(packet.pts, pace) - recording.origin > span.end + _MARGIN:
                break
        streams.sort(key=lambda stream: not stream.disposition & Disposition.default)
        return [
            Subtitles(spoken_lines(cues[s.index]), s.language or "", bool(s.disposition & Disposition.forced))
            for s in streams
        ]


@functools.lru_cache(maxsize=4)  # Every part of a recording reads the same files.
def _parse(data: bytes, form: str) -> tuple[Utterance, ...]:
    text, _ = webencodings.decode(data, "utf-8", errors="strict")
    lines = "\n".join(line.strip() for line in text.replace("\0", "").splitlines())
    with av.open(io.BytesIO(lines.encode()), "r", format=form) as container:
        return spoken_lines([cue for packet in demux(container) for cue in _cues(packet, 0.0)])


def _cues(packet: Packet, origin: float) -> Iterator[Cue]:
    start = seconds(packet.pts, packet.stream) - origin
    end = start + seconds(packet.duration, packet.stream)
    if packet.stream.codec_context.name == "webvtt":
        # FFmpeg's decoder would drop the tags that name the speakers.
        yield Cue(start, end, bytes(packet).decode(errors="replace"), "")
        return
    try:
        events = [event for event in packet.decode() if isinstance(event, AssSubtitle)]
    except av.FFmpegError:
        return  # The speech of a damaged cue is not covered, so it is transcribed.
    for event in events:
        # Every text format is decoded to: order, layer, style, name, three margins, effect, text.
        fields = event.ass.decode(errors="replace").split(",", 8)
        if len(fields) == 9:
            yield Cue(start, end, fields[8], fields[3].strip())
