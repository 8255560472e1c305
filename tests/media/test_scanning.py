"""Times are those that a player shows, shortcuts change no pixel, and damage is reported."""

from contextlib import suppress
from itertools import pairwise

import av
import numpy as np
import pytest
from painted_video import cuts_of, scene_of, scenes, texture, thumbnail_of, watched, write_video

from vidclue.errors import MediaError
from vidclue.media.frames import frame_at
from vidclue.media.recording import open_container, probe
from vidclue.media.scanning import Scanner
from vidclue.records import Span


def variable_rate(folder):
    times = [0, 0.1, 0.2, 3, *np.arange(3.1, 4, 0.1), 6, 9, 11.9]
    return write_video(folder / "a.mkv", scenes, 12, times=times)


def late_start(suffix):
    return lambda folder: write_video(folder / f"a{suffix}", scenes, 12, offset=3600, g=25)


def edit_list(folder):
    """Two seconds that the edit list hides come before the first that shows."""
    return write_video(folder / "a.mp4", lambda time: scenes(time - 2 + 18), 14, offset=-2, g=100, sc_threshold=0)


def restarting_clock(folder):
    halves = [write_video(folder / f"{k}.ts", lambda time, k=k: scenes(time + k), 6, offset=50) for k in (0, 6)]
    (folder / "a.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    return folder / "a.ts"


def wrapping_clock(folder):
    return write_video(folder / "a.ts", scenes, 12, offset=2**33 / 90_000 - 5, g=20)


def no_duration(folder):
    return write_video(folder / "a.mkv", scenes, 12, g=25, mux={"live": "1"})


AWKWARD = {
    "variable rate": variable_rate,
    **{f"starts at 3600 s in {suffix}": late_start(suffix) for suffix in (".ts", ".mkv", ".mp4")},
    "edit list": edit_list,
    "clock restarts": restarting_clock,
    "clock wraps": wrapping_clock,
    "no duration": no_duration,
}


@pytest.mark.parametrize("make", AWKWARD.values(), ids=AWKWARD)
def test_times_are_the_players(tmp_path, make):
    path = make(tmp_path)
    assert probe(path).duration == pytest.approx(12, abs=0.5)
    assert [scene_of(frame_at(path, time, 160)) for time in (0.2, 2.5, 3.5, 8.5, 9.5)] == [0, 0, 1, 2, 3]
    for edges in ([], [4, 7.5]):
        found = watched(path, edges=edges)
        assert cuts_of(found) == pytest.approx([0, 3, 6, 9], abs=0.5)
        assert [scene_of(thumbnail_of(frame)) for frame in found.frames] == [frame.time // 3 for frame in found.frames]
        assert found.gaps == ()


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("options", "plain_anchors"),
    [({"crf": 30}, True), ({"crf": 8}, True), ({"crf": 8, "preset": "medium"}, False), ({"crf": 8, "g": 30}, True)],
)
def test_shortcuts_change_no_pixel_and_leave_no_long_gap(tmp_path, options, plain_anchors, threads):
    wall = texture((1200, 200), grain=4)

    def pan(time):
        return np.ascontiguousarray(wall[round(time * 7) :, round(time * 70) :][:96, :160])

    path = write_video(tmp_path / "a.mp4", pan, 12, rate=30, **{"g": 120} | options)
    recording = probe(path)
    assert recording.plain_anchors == plain_anchors
    with av.open(path) as container:
        every = {frame.pts: frame.to_ndarray() for frame in container.decode(video=0)}
    with open_container(path) as container:
        glimpses = list(Scanner(container, recording, threads).glimpses(Span(1.3, 11), 2.0))
    assert all(np.array_equal(glimpse.frame.to_ndarray(), every[glimpse.frame.pts]) for glimpse in glimpses)
    times = [glimpse.time for glimpse in glimpses]
    assert times[0] < 1.3 and times[-1] < 11
    assert all(0 < later - earlier <= 2.01 for earlier, later in pairwise([*times, 11]))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_damage_midway_is_reported_and_the_rest_is_indexed(tmp_path, suffix):
    path = write_video(tmp_path / f"a{suffix}", scenes, 30, g=10, crf=15)
    with av.open(path) as container:
        origin = container.start_time / av.time_base
        lost = [p.pos for p in container.demux() if p.size and 12 <= p.pts * p.time_base - origin < 18]
    data = bytearray(path.read_bytes())
    data[min(lost) : max(lost)] = np.random.default_rng(1).bytes(max(lost) - min(lost))
    path.write_bytes(data)
    for edges in ([], [14, 16]):
        found = watched(path, edges=edges)
        assert {(gap.source, gap.cause) for gap in found.gaps} == {("visual", "damaged")}
        assert (found.gaps[0].start, found.gaps[-1].end) == pytest.approx((12, 18), abs=1.1)
        assert sum(gap.seconds for gap in found.gaps) == pytest.approx(6, abs=2)
        assert [cut for cut in cuts_of(found) if not 11 < cut < 20] == pytest.approx([0, 3, 6, 9, 21, 24, 27], abs=0.5)


@pytest.mark.parametrize(("suffix", "mux"), [(".mp4", {"movflags": "faststart"}), (".mkv", {})])
def test_a_truncated_file_is_indexed_as_far_as_it_goes(tmp_path, suffix, mux):
    path = write_video(tmp_path / f"a{suffix}", scenes, 30, g=10, mux=mux)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 55 // 100])
    found = watched(path, edges=[8])
    assert cuts_of(found)[:5] == pytest.approx([0, 3, 6, 9, 12], abs=0.5)
    assert [(gap.start, gap.end) for gap in found.gaps] == [(pytest.approx(16, abs=2), pytest.approx(30, abs=0.5))]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi"])
def test_random_damage_gives_ordered_frames_or_a_clear_refusal(tmp_path, suffix):
    path = write_video(tmp_path / f"a{suffix}", scenes, 8, g=20)
    whole, random = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(0)
    indexed = 0
    for _ in range(10):
        broken = whole.copy()
        broken[random.integers(len(whole), size=25)] = random.integers(256, size=25)
        path.write_bytes(broken[: random.integers(len(whole) // 2, 2 * len(whole))].tobytes())
        with suppress(MediaError):
            found = watched(path, edges=[probe(path).duration / 2])
            assert found.frames or found.gaps
            assert all(frame.start < frame.end for frame in found.frames)
            indexed += 1
    assert indexed
