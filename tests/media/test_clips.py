import io
from pathlib import Path

import av
import pytest
from timed_video import beep_of, frame_numbers, write_timed_video

from vidclue.errors import InputError
from vidclue.media.clips import cut_clip, suits_browsers
from vidclue.media.recording import probe
from vidclue.records import Span

FORMATS = Path(__file__).parents[3] / "shared" / "formats"


def cut(source, start, end, tmp_path, **options):
    target = tmp_path / "clip.mp4"
    with target.open("wb") as output:
        cut_clip(source, Span(start, end), output, **options)
    return target


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("plain.mp4", {}),
        ("late_sound.mkv", {"audio_from": 2.8}),
        ("broadcast.ts", {"origin": 3600, "audio": "ac3"}),
        ("old.avi", {"video": "mpeg4", "audio": "pcm_s16le"}),
    ],
)
def test_the_cut_is_exact_and_the_sound_stays_in_step(tmp_path, name, options):
    clip = cut(write_timed_video(tmp_path / name, **options), 2.35, 4.35, tmp_path)
    assert frame_numbers(clip) == list(range(23, 43))
    assert beep_of(clip) == pytest.approx((0.65, 1.15), abs=0.04)
    with av.open(clip) as file:
        assert [stream.codec_context.name for stream in file.streams] == ["h264", "aac"]
        assert file.duration / av.time_base == pytest.approx(2, abs=0.05)


def test_a_still_stretch_with_no_frames_shows_the_one_before(tmp_path):
    source = write_timed_video(tmp_path / "screen.mkv", skipped=range(11, 50))
    assert frame_numbers(cut(source, 2, 3, tmp_path)) == [10] * 10


def test_sound_alone_and_a_range_past_the_end(tmp_path):
    clip = cut(write_timed_video(tmp_path / "talk.flac", video=None, audio="flac"), 2, 60, tmp_path)
    assert not probe(clip).has_picture
    assert probe(clip).duration == pytest.approx(4, abs=0.05)
    assert beep_of(clip) == pytest.approx((1, 1.5), abs=0.04)


@pytest.mark.parametrize(
    ("span", "cause"), [(Span(7, 9), "ends at 0:06"), (Span(3, 3), "empty"), (Span(4, 2), "empty")]
)
def test_a_range_outside_the_video_is_refused(tmp_path, span, cause):
    with pytest.raises(InputError, match=cause):
        cut_clip(write_timed_video(tmp_path / "a.mp4"), span, io.BytesIO())


@pytest.mark.skipif(not FORMATS.is_dir(), reason="needs the shared recordings")
@pytest.mark.parametrize(
    ("name", "size", "tracks"), [("rotated_270.mp4", (90, 160), 1), ("multi_audio.mkv", (160, 90), 2)]
)
def test_real_files_come_out_upright_with_every_sound_track(tmp_path, name, size, tracks):
    with av.open(cut(FORMATS / name, 0.2, 0.5, tmp_path, longest_side=160)) as file:
        assert (file.streams.video[0].width, file.streams.video[0].height) == size
        assert len(file.streams.audio) == tracks


@pytest.mark.parametrize(
    ("name", "options", "suits"),
    [
        ("plain.mp4", {}, True),
        ("dolby.mkv", {"audio": "ac3"}, False),
        ("late.mkv", {"origin": 10}, False),
        ("broadcast.ts", {}, False),
    ],
)
def test_which_files_a_browser_plays_as_they_are(tmp_path, name, options, suits):
    assert suits_browsers(write_timed_video(tmp_path / name, seconds=1, **options)) == suits
