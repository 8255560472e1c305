"""Single pictures: the frame of a video at a given time, and image files."""

from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np

from vidclue.errors import InputError, MediaError
from vidclue.media.packets import seconds
from vidclue.media.recording import open_container, open_decoder, probe, read_packets
from vidclue.media.rendering import Renderer
from vidclue.records import Image, clock


def frame_at(path: Path, time: float, longest_side: int) -> Image:
    """The picture that a player shows at `time`, scaled down if it is larger than `longest_side`."""
    recording = probe(path)
    with open_container(path) as container:
        stream = recording.picture_in(container)
        decoder, renderer = open_decoder(path, stream, threads=0), Renderer(stream)
        target = recording.origin + time + 0.001
        frames: list[av.VideoFrame] = []
        for packet in read_packets(container, recording, stream, time):
            if frames and seconds(frames[-1].pts, stream) > target:
                break
            is_far = seconds(packet.pts, stream) + seconds(packet.duration, stream) < target - 1
            decoder.skip_frame = "NONREF" if is_far else "DEFAULT"
            with suppress(av.FFmpegError):
                frames = [*frames[-1:], *decoder.decode(packet)]
        else:
            with suppress(av.FFmpegError):
                frames += decoder.decode(None)
        if not frames:
            raise MediaError(path, f"the picture at {clock(time)} is damaged. Try another moment.")
        shown = next((frame for frame in reversed(frames) if seconds(frame.pts, stream) <= target), frames[0])
        renderer.notice(shown, decoder)
        return renderer.render(shown, longest_side)


def read_image(source: Path | bytes) -> Image:
    """A JPEG, PNG, WebP or similar image, turned as its EXIF data says."""
    name = str(source) if isinstance(source, Path) else "the image"
    try:
        data = source.read_bytes() if isinstance(source, Path) else source
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Check the path.") from error
    except cv2.error:
        image = None
    if image is None:
        raise InputError(f"{name}: not an image that can be read. Use a JPEG or PNG file.")
    return np.asarray(image, np.uint8)
