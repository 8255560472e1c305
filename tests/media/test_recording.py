"""Opening files: what is refused, and what is learned about the rest."""

import socket
import struct
import subprocess
import sys
from datetime import UTC, datetime

import av
import cv2
import numpy as np
import pytest
from painted_video import scenes, watched, write_video

from vidclue.errors import MediaError
from vidclue.media.recording import MAX_HOURS, probe


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Minutes of the meeting\n" * 200, "not a video or audio file"),
        (np.random.default_rng(0).bytes(50_000), "not a video or audio file"),
        (cv2.imencode(".png", scenes(0))[1].tobytes(), "still images"),
    ],
    ids=["empty", "text", "noise", "image"],
)
def test_a_file_that_is_no_recording_is_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "talk.mp4"
    path.write_bytes(content)
    with pytest.raises(MediaError, match=f"talk.mp4: .*{cause}"):
        probe(path)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(MediaError, match="no such file"):
        probe(tmp_path / "gone.mp4")
    with pytest.raises(MediaError, match="not a regular file"):
        probe(tmp_path)


@pytest.mark.parametrize("name", ["é 100%d.mp4", "講義.mp4", "-a b.mp4", "concat.mp4"])
def test_any_name_is_only_a_name(tmp_path, name):
    assert probe(write_video(tmp_path / name, scenes, 2)).duration == pytest.approx(2)


@pytest.mark.parametrize("suffix", [".mp4", ".m3u8", ".ffconcat"])
def test_a_playlist_opens_no_other_file_and_no_url(tmp_path, suffix):
    write_video(tmp_path / "private.ts", scenes, 2)
    hls = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n"
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for text in (hls.format("private.ts"), hls.format(url), "ffconcat version 1.0\nfile private.ts\n"):
            path = tmp_path / f"list{suffix}"
            path.write_text(text)
            with pytest.raises(MediaError, match="playlists"):
                probe(path)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_cover_art_is_not_a_picture(tmp_path):
    path = tmp_path / "song.mp3"
    with av.open(path, "w") as container:
        sound = container.add_stream("libmp3lame", 16000, layout="mono")
        cover = container.add_stream("mjpeg", width=160, height=96, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        container.mux([*cover.encode(av.VideoFrame.from_ndarray(scenes(0), "rgb24")), *cover.encode()])
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 48000), np.float32), "fltp", "mono")
        silence.sample_rate = 16000
        container.mux([*sound.encode(silence), *sound.encode()])
    with av.open(path) as container:
        assert container.streams.video
    recording = probe(path)
    assert (recording.has_picture, recording.has_sound) == (False, True)
    assert recording.duration == pytest.approx(3, abs=0.2)
    assert watched(path).frames == ()


def with_stated_duration(path, seconds):
    head, marker, rest = path.read_bytes().partition(b"\x44\x89\x88")
    assert marker
    path.write_bytes(head + marker + struct.pack(">d", seconds * 1000) + rest[8:])
    return path


@pytest.mark.parametrize("stated", [2, 500, 1000 * 3600])
def test_a_false_duration_is_not_believed(tmp_path, stated):
    recording = probe(with_stated_duration(write_video(tmp_path / "a.mkv", scenes, 12, g=20), stated))
    assert (recording.duration, recording.missing) == (pytest.approx(12, abs=0.2), None)


def test_a_file_without_a_duration_is_measured(tmp_path):
    recording = probe(write_video(tmp_path / "a.mkv", scenes, 12, mux={"live": "1"}))
    assert (recording.duration, recording.missing) == (pytest.approx(12, abs=0.2), None)


def test_the_frame_rate_and_the_time_of_recording_are_read(tmp_path):
    def stamp(stream):
        stream.container.metadata["creation_time"] = "2025-03-04T05:06:07Z"

    recording = probe(write_video(tmp_path / "a.mp4", scenes, 1, rate=25, setup=stamp))
    assert (recording.frame_rate, recording.recorded_at) == ("25", datetime(2025, 3, 4, 5, 6, 7, tzinfo=UTC))


def too_long(folder):
    return write_video(folder / "long.mkv", scenes, 0, times=[0, 1, MAX_HOURS * 3600 + 60], bf=0)


def too_large(folder):
    """A header that claims 16,000 px a side, for which a decoder would set aside gigabytes."""
    path = folder / "large.y4m"
    path.write_bytes(b"YUV4MPEG2 W16000 H16000 F25:1 Ip A1:1 C420\nFRAME\n" + bytes(1000))
    return path


def truly_too_large(folder):
    return write_video(folder / "large.mp4", lambda time: np.zeros((4400, 8200, 3), np.uint8), 0.1, preset="ultrafast")


@pytest.mark.parametrize(
    ("make", "cause"), [(too_long, "limit of 48 hours"), (too_large, "8192×4352"), (truly_too_large, "8192×4352")]
)
def test_a_file_past_a_limit_is_refused_in_little_memory_and_time(tmp_path, make, cause):
    pytest.importorskip("resource")
    program = (
        "import pathlib, resource, sys\n"
        "from vidclue.media.recording import probe\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (300 << 20,) * 2)\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (10, 10))\n"
        "probe(pathlib.Path(sys.argv[1]))"
    )
    run = subprocess.run([sys.executable, "-c", program, make(tmp_path)], capture_output=True, encoding="utf-8")
    assert "MediaError" in run.stderr
    assert cause in run.stderr.splitlines()[-1]
