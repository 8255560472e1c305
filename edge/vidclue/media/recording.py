"""Opening a file safely, and learning what it holds and how long it really is."""

import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.stream import Disposition, Stream

from vidclue.errors import MediaError
from vidclue.media.packets import Packet, demux, demux_retimed, has_steady_clock, seconds
from vidclue.media.schedule import has_plain_anchors
from vidclue.records import Span

MAX_HOURS = 48
MAX_WIDTH, MAX_HEIGHT = 8192, 4352
MAX_PIXELS = MAX_WIDTH * MAX_HEIGHT

# Formats that hold their own data. Playlists (hls, dash, concat, sdp) are left out: they name other files and URLs.
_FORMATS = (
    "mov,matroska,avi,asf,flv,mpegts,mpeg,mxf,ogg,nut,dv,rm,wtv,ivf,gif,yuv4mpegpipe,dhav,"
    "h264,hevc,vvc,mpegvideo,m4v,obu,av1,"
    "mp3,aac,loas,flac,wav,w64,aiff,caf,au,amr,ac3,eac3,dts,truehd,ape,wv,tta,dss,voc"
)
# Formats whose header states their length. For the others, FFmpeg's figure may be a guess from the bit rate.
_STATED_LENGTH = {"mov", "matroska", "avi", "asf", "flv", "flac", "mxf"}
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_LENGTH_TOLERANCE = 1.0


@dataclass(frozen=True, slots=True)
class Recording:
    path: Path
    duration: float
    """Measured from the packets, whatever the header says."""
    origin: float
    """The file's own timestamp, in seconds, at which a player shows 0:00."""
    video_stream: int | None
    """The index of the picture's stream. Cover art is not a picture."""
    audio_streams: tuple[int, ...]
    subtitle_streams: tuple[int, ...]
    frame_rate: str = ""
    recorded_at: datetime | None = None
    missing: Span | None = None
    """The range after `duration` that a truncated file has lost."""
    seekable: bool = True
    """False where timestamps are absent or restart, so that times must be counted from the start of the file."""
    plain_anchors: bool = False
    """Whether the picture is known to decode exactly without its B-frames."""

    @property
    def has_picture(self) -> bool:
        return self.video_stream is not None

    @property
    def has_sound(self) -> bool:
        return bool(self.audio_streams)

    def picture_in(self, container: InputContainer) -> av.VideoStream:
        for stream in container.streams.video:
            if stream.index == self.video_stream:
                return stream
        raise MediaError(self.path, "it has no picture. Ask about what is said instead.")


def open_container(path: Path, device: HWAccel | None = None) -> InputContainer:
    """Open a recording, such that it can lead FFmpeg to no other file and to no URL."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise MediaError(path, "not a regular file. Give the path of a video or audio file.")
        if not status.st_size:
            raise MediaError(path, "the file is empty. Copy or download it again.")
        return av.open(
            f"file:{path.absolute()}",
            options={"max_pixels": str(MAX_PIXELS)},
            container_options={"protocol_whitelist": "file", "format_whitelist": _FORMATS},
            metadata_errors="replace",
            hwaccel=device,
        )
    except FileNotFoundError:
        raise MediaError(path, "no such file. Check the path.") from None
    except PermissionError:
        raise MediaError(path, "permission denied. Make the file readable.") from None
    except (av.FFmpegError, OSError) as error:
        cause = "not a video or audio file that can be read (playlists and still images are not)."
        raise MediaError(path, f"{cause} If it is one, check that it was copied whole.") from error


def open_decoder(path: Path, stream: av.VideoStream, threads: int, *, deblock: bool = True) -> av.VideoCodecContext:
    """The stream's decoder, which refuses frames past the size limit even if the header hid them."""
    decoder = stream.codec_context
    decoder.options = {"max_pixels": str(MAX_PIXELS), "skip_loop_filter": "default" if deblock else "all"}
    decoder.thread_count, decoder.thread_type = threads, "AUTO"
    try:
        decoder.open()
    except av.FFmpegError as error:
        raise MediaError(path, f"its {decoder.name} picture cannot be decoded. Convert it to H.264.") from error
    return decoder


def probe(path: Path) -> Recording:
    """Describe a recording, or refuse it."""
    with open_container(path) as container:
        video = _picture_stream(path, container)
        audio = [stream for stream in container.streams.audio if stream.codec_context is not None]
        streams: list[Stream] = [video, *audio] if video else [*audio]
        if not streams:
            raise MediaError(path, "it holds no sound or picture that can be decoded. Convert it to MP4.")
        origin = (container.start_time or 0) / av.time_base
        stated_end = origin + (container.duration or 0) / av.time_base
        first = next(demux(container, video), None) if video and video.codec_context.name == "h264" else None
        seekable = has_steady_clock(container)
        end = _end_after_seek(container, streams, stated_end) if seekable else None
        if end is None:
            with open_container(path) as again:
                packets = demux(again) if seekable else demux_retimed(again)
                end = _end_of(packets, streams, origin + MAX_HOURS * 3600)
        if end is None or end <= origin:
            raise MediaError(path, "it ends before its first sound or picture. Check that it was copied whole.")
        if end - origin > MAX_HOURS * 3600:
            raise MediaError(path, f"it is longer than the limit of {MAX_HOURS} hours. Split it into shorter files.")
        truncated = end + _LENGTH_TOLERANCE < stated_end and _states_its_length(path, container)
        return Recording(
            path=path,
            duration=end - origin,
            origin=origin,
            video_stream=video.index if video else None,
            audio_streams=tuple(stream.index for stream in audio),
            subtitle_streams=tuple(stream.index for stream in container.streams.subtitles),
            frame_rate=str(video.guessed_rate or video.average_rate or "") if video else "",
            recorded_at=_creation_time(container),
            missing=Span(end - origin, stated_end - origin) if truncated else None,
            seekable=seekable,
            plain_anchors=first is not None and has_plain_anchors(first),
        )


def read_packets(
    container: InputContainer, recording: Recording, stream: Stream, start: float, *, with_others: bool = False
) -> Iterator[Packet]:
    """One stream of a newly opened container, from a keyframe at or before `start` (perhaps long before) to its end.

    A packet's time on the player's clock is its timestamp in seconds, less `recording.origin`.
    `with_others` keeps the packets of other streams that lie between.
    """
    packets = _from_keyframe(container, recording, stream, start) if recording.seekable else demux_retimed(container)
    return packets if with_others else (packet for packet in packets if packet.stream_index == stream.index)


def _from_keyframe(container: InputContainer, recording: Recording, stream: Stream, start: float) -> Iterator[Packet]:
    # Formats without an index land on any packet near the target, so step back until a keyframe comes in time.
    target = recording.origin + start
    margin = 0.0
    while margin < start:
        try:
            container.seek(int((target - margin) / seconds(1, stream)), stream=stream)
        except av.FFmpegError:
            break
        packets = demux(container)
        first = next((p for p in packets if p.stream_index == stream.index and p.is_keyframe), None)
        if first is not None and first.pts is not None and seconds(first.pts, stream) <= target:
            return chain([first], packets)
        margin = max(2.0, margin * 4)
    return _from_the_start(recording.path) if start > 0 else demux(container)


def _from_the_start(path: Path) -> Iterator[Packet]:
    # Not every format can seek back to its first packet.
    with open_container(path) as container:
        yield from demux(container)


def _picture_stream(path: Path, container: InputContainer) -> av.VideoStream | None:
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    moving = [stream for stream in container.streams.video if not stream.disposition & stills]
    if not moving:
        return None
    decodable = [stream for stream in moving if stream.codec_context is not None]
    if not decodable:
        raise MediaError(path, "its picture is in a format that cannot be decoded. Convert it to H.264.")
    stream = max(decodable, key=lambda s: (bool(s.disposition & Disposition.default), s.width * s.height))
    if stream.width * stream.height > MAX_PIXELS:
        size = f"{stream.width}×{stream.height}"
        raise MediaError(path, f"its picture is {size}, above the limit of {MAX_WIDTH}×{MAX_HEIGHT}. Scale it down.")
    return stream


def _end_after_seek(container: InputContainer, streams: list[Stream], stated_end: float) -> float | None:
    """Where the packets end, if a seek to shortly before the stated end finds any."""
    try:
        container.seek(int((stated_end - 5) * av.time_base))
    except av.FFmpegError:
        return None
    return _end_of(demux(container), streams, stated_end + MAX_HOURS * 3600)


def _end_of(packets: Iterable[Packet], streams: list[Stream], limit: float) -> float | None:
    wanted = {stream.index for stream in streams}
    end = None
    for packet in packets:
        stamp = packet.pts if packet.pts is not None else packet.dts
        if stamp is not None and packet.stream.index in wanted and not packet.is_discard:
            time = seconds(stamp + (packet.duration or 1), packet.stream)
            end = time if end is None else max(end, time)
            if end > limit:
                break
    return end


def _states_its_length(path: Path, container: InputContainer) -> bool:
    """Whether a stated length beyond the last packet means that data is lost, rather than that the figure is false."""
    name = container.format.name.partition(",")[0]
    if name != "matroska":
        return name in _STATED_LENGTH
    # Matroska durations are often wrong, but a file also states its size in bytes, as a variable-length integer.
    with path.open("rb") as file:
        _, _, field = file.read(256).partition(_MATROSKA_SEGMENT)
    width = 9 - field[0].bit_length() if field else 1
    unknown = (1 << 7 * width) - 1
    return path.stat().st_size < int.from_bytes(field[:width]) & unknown < unknown


def _creation_time(container: InputContainer) -> datetime | None:
    # Apple's tag comes first because it keeps the camera's time zone.
    for tag in ("com.apple.quicktime.creationdate", "creation_time"):
        try:
            moment = datetime.fromisoformat(container.metadata.get(tag, ""))
        except ValueError:
            continue
        # Cameras without a clock write their format's epoch: 1904 or 1970.
        if moment.year > 1970:
            return moment
    return None
