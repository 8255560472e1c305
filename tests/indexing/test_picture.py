"""Each change is found, and noise is not indexed over and over."""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
from painted_video import changes_of, cuts_of, scenes, slide, texture, thumbnail_of, watched, write_text, write_video
from real_models import require_models

from vidclue.engines import Engines
from vidclue.errors import CancelledError
from vidclue.indexing.activity import activities
from vidclue.media.frames import frame_at
from vidclue.media.recording import probe
from vidclue.profile import load_profile

VIEW = texture((640, 360))
FORMATS = sorted((Path(__file__).parents[3] / "shared" / "formats").glob("*"))


def with_inset(image, time):
    """A speaker who sways in a corner."""
    image[260:350, 510:630] = VIEW[:90, :120]
    centre = (570 + round(14 * np.sin(time * 2.1)), 300 + round(6 * np.sin(time * 3.3)))
    return cv2.circle(image, centre, 24, (230, 180, 150), -1)


def with_clock(image, time):
    minute, second = divmod(int(time) + 45, 60)
    return write_text(image, f"14:{9 + minute:02}:{second:02}", (500, 30), 20, (20, 20, 20))


def with_noise(image, time):
    noise = np.random.default_rng(round(time * 10)).integers(0, 24, image.shape[:2], np.uint8)
    return cv2.add(image, cv2.cvtColor(noise, cv2.COLOR_GRAY2RGB))


def with_shake(image, time):
    right, down = np.random.default_rng(round(time * 10)).uniform(-2, 2, 2)
    return cv2.warpAffine(image, np.array([[1, 0, right], [0, 1, down]]), (640, 360), borderMode=cv2.BORDER_REFLECT)


def with_flicker(image, time):
    return cv2.convertScaleAbs(image, alpha=1 + 0.06 * np.sin(time * 5))


def plain(image, time):
    return image


def test_one_still_shot_is_one_frame(tmp_path):
    (frame,) = watched(write_video(tmp_path / "a.mp4", lambda time: VIEW, 30, rate=5, g=20)).frames
    assert (frame.start, frame.end, frame.change) == (0, 30, 0)
    assert thumbnail_of(frame).shape == (288, 512, 3)


@pytest.mark.parametrize("disturb", [plain, with_inset, with_clock])
@pytest.mark.parametrize("each", [2, 5])
def test_slides_that_differ_by_one_digit(tmp_path, disturb, each):
    def paint(time):
        return disturb(slide("Rooms", f"We meet in room {'3868509'[int(time // each) % 7]} today"), time)

    found = watched(write_video(tmp_path / "a.mp4", paint, 20, rate=5, g=35))
    assert changes_of(found) == pytest.approx(list(range(each, 20, each)), abs=0.5)
    assert cuts_of(found) == [0]


@pytest.mark.parametrize("each", [2, 3, 30])
def test_a_slide_show_with_one_frame_for_each_slide(tmp_path, each):
    def paint(time):
        return slide("Rooms", f"We meet in room {'3868509'[int(time // each) % 7]} today")

    times = list(range(0, 12 * each, each))
    found = watched(write_video(tmp_path / "a.mkv", paint, 0, rate=1, times=times))
    assert [frame.start for frame in found.frames] == times


def test_a_clock_and_an_object_on_a_camera_whose_keyframes_are_enough(tmp_path):
    def paint(time):
        image = VIEW.copy()
        image[150:170, 230:242] = 230 if 15.1 <= time < 17.1 else image[150:170, 230:242]
        return with_clock(with_noise(image, time), time)

    found = watched(write_video(tmp_path / "a.mp4", paint, 30, g=20, bf=0, preset="ultrafast", sc_threshold=0))
    assert changes_of(found) == [16, 18]


@pytest.mark.parametrize("start", [6.3, 9.1, 11.6])
def test_an_overlay_on_a_slow_pan(tmp_path, start):
    wall = texture((800, 360), grain=12)

    def paint(time):
        image = wall[:, round(time * 8) :][:, :640].copy()
        image[40:110, 60:160] = (250, 240, 0) if start <= time < start + 2 else image[40:110, 60:160]
        return image

    found = watched(write_video(tmp_path / "a.mp4", paint, 18, rate=5, crf=28))
    assert any(start <= frame.time < start + 2 for frame in found.frames)


@pytest.mark.parametrize("disturb", [plain, with_inset, with_clock, with_noise, with_shake, with_flicker])
def test_a_small_object_for_two_seconds_between_keyframes(tmp_path, disturb):
    yard = VIEW.copy()
    for x in range(30, 640, 90):
        cv2.line(yard, (x, 0), (x - 25, 360), (240, 240, 240), 2)

    def paint(time):
        image = yard.copy()
        if 13.2 <= time < 15.2:
            image[150:162, 230:242] = (220, 40, 40)
        return disturb(image, time)

    found = watched(write_video(tmp_path / "a.mp4", paint, 26, rate=5, g=50, sc_threshold=0, crf=26))
    assert len(found.frames) == 3
    assert 13.2 <= found.frames[1].time < 15.2
    assert [(moved.start, moved.end) for moved in activities(found.frames)] == [pytest.approx((13.2, 15.2), abs=1.5)]


def test_a_small_thing_can_be_searched_for_each_time_it_comes(tmp_path, sample_video):
    require_models("siglip2-base")
    encoder = Engines(load_profile("default", ["runtime.threads=1"])).image_text
    view, cat = frame_at(sample_video, 8, 960), frame_at(sample_video, 40, 64)

    def paint(time):
        image = view.copy()
        if 4 <= time % 12 < 6:
            image[400:436, 200:264] = cat
        return image

    frames = watched(write_video(tmp_path / "a.mp4", paint, 22, rate=5), encoder=encoder).frames
    logits = encoder.scale * np.array([frame.vector for frame in frames]) @ encoder.embed_texts(["a cat"])[0]
    assert [frame.start for frame in frames] == pytest.approx([0, 4, 6, 16, 18], abs=0.5)
    assert logits[1::2].min() > logits[::2].max() + 4


def test_an_object_that_differs_only_in_colour(tmp_path):
    def paint(time):
        image = np.full((180, 320, 3), 100, np.uint8)
        image[80:92, 100:112] = (200, 55, 70) if 4 <= time < 6 else 100
        return image

    assert changes_of(watched(write_video(tmp_path / "a.mp4", paint, 10))) == pytest.approx([4, 6], abs=0.5)


def test_a_second_thing_is_seen_while_a_first_one_moves(tmp_path):
    def paint(time):
        image = VIEW.copy()
        if 5 <= time < 25:
            image[280:330, round(28 * (time - 5)) :][:, :40] = 10
        if 17.2 <= time < 19.2:
            image[40:64, 100:124] = 250
        return image

    found = watched(write_video(tmp_path / "a.mp4", paint, 40, rate=5), edges=[12])
    assert any(17.2 <= frame.time < 19.2 for frame in found.frames)
    assert len(found.frames) <= 13
    assert [(moved.start, moved.end) for moved in activities(found.frames)] == [pytest.approx((5, 25), abs=0.6)]


@pytest.mark.parametrize("keyframes", [25, 50, 200])
def test_busy_video_is_sampled_every_two_seconds_within_the_thumbnails_allowance(tmp_path, keyframes):
    wall = texture((2600, 180), low=0, high=255, grain=12)

    def paint(time):
        return np.ascontiguousarray(wall[:, round(time * 110) :][:, :320])

    found = watched(write_video(tmp_path / "a.mp4", paint, 20, rate=25, g=keyframes, crf=14))
    assert max(b - a for a, b in pairwise([*(frame.time for frame in found.frames), 20])) <= 2.01
    assert len(found.frames) <= 16
    assert cuts_of(found) == [0]
    assert sum(len(frame.thumbnail) for frame in found.frames[1:]) <= 7e6 * 20 / 3600


@pytest.mark.parametrize("keyframes", [25, 250])
def test_cuts_between_moving_shots_are_timed_without_a_keyframe(tmp_path, keyframes):
    walls = [texture((900, 180), seed, low, low + 110, grain=6) for seed, low in enumerate((0, 140, 30, 120))]

    def paint(time):
        return np.ascontiguousarray(walls[int(time // 3.3)][:, round(time * 40) :][:, :320])

    path = write_video(tmp_path / "a.mp4", paint, 13, rate=25, g=keyframes, sc_threshold=0, crf=12)
    assert cuts_of(watched(path)) == pytest.approx([0, 3.3, 6.6, 9.9], abs=0.5)


@pytest.mark.parametrize("seed", range(6))
def test_parts_tile_the_recording_and_lose_or_double_no_cut(tmp_path, seed):
    random = np.random.default_rng(seed)
    path = write_video(tmp_path / "a.mp4", scenes, 18, g=random.integers(5, 80), sc_threshold=40 * (seed % 2))
    edges = sorted([6.0, random.uniform(8.6, 9.4), random.uniform(11.9, 12.5), random.uniform(14.5, 15)])
    found = watched(path, edges=edges)
    assert [frame.start for frame in found.frames] == [0, *(frame.end for frame in found.frames[:-1])]
    assert found.frames[-1].end == 18
    assert all(frame.start <= frame.time < frame.end for frame in found.frames)
    assert cuts_of(found) == pytest.approx([0, 3, 6, 9, 12, 15], abs=0.5)


def test_progress_adds_up_and_may_cancel(tmp_path):
    path = write_video(tmp_path / "a.mp4", scenes, 20)
    steps = []
    watched(path, edges=[7], advance=steps.append)
    assert len(steps) > 4 and sum(steps) == pytest.approx(20)

    def stop(seconds):
        raise CancelledError

    with pytest.raises(CancelledError):
        watched(path, advance=stop)


@pytest.mark.parametrize("path", FORMATS, ids=lambda path: path.name)
def test_real_files_of_many_formats(path):
    duration = probe(path).duration
    found = watched(path, edges=[duration / 2])
    assert found.gaps == ()
    assert [frame.start for frame in found.frames] == [0, *(frame.end for frame in found.frames[:-1])]
    assert found.frames[-1].end == duration
    small = thumbnail_of(found.frames[-1])
    shown = cv2.resize(frame_at(path, found.frames[-1].time, 512), small.shape[1::-1], interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(small, shown).mean() < 10
