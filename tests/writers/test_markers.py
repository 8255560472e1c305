import random
from dataclasses import replace
from pathlib import Path

import opentimelineio as otio

from vidclue.records import Citation, Video
from vidclue.writers.markers import hits_otio

FILM = Video(1, Path("/footage/講義 100%.mov"), 7200, True, True, frame_rate="24000/1001")


def timeline_of(*hits):
    return otio.adapters.read_from_string(hits_otio(hits, "kites").decode())


def marker_at(start, end):
    (marker,) = timeline_of(Citation(start, end, FILM, "speech", "a red kite", 0.9)).tracks[0][0].markers
    return marker


def test_an_hour_into_film_is_frame_86313_not_86400():
    marker = marker_at(3600, 3601.001)
    assert marker.marked_range.start_time.value == 86313
    assert marker.marked_range.start_time.rate == 24000 / 1001
    assert (marker.name, marker.comment) == ("a red kite", "a red kite")


def test_a_frames_time_marks_that_frame_even_when_rounded_to_milliseconds():
    for frame in random.Random(1).sample(range(170_000), 100):
        marked = marker_at(round(frame * 1001 / 24000, 3), round((frame + 24) * 1001 / 24000, 3)).marked_range
        assert (marked.start_time.value, marked.duration.value) == (frame, 24)


def test_each_video_keeps_its_markers_and_the_tracks_stay_in_step():
    silent = replace(FILM, id=2, path=Path("/gate.mp4"), duration=60, has_sound=False, frame_rate="25")
    podcast = Video(3, Path("/talk.mp3"), 30, False, True)
    hits = [Citation(4, 6, video, "visual", "", 0.5) for video in (FILM, silent, podcast, silent)]
    pictures, sounds = timeline_of(*hits).tracks
    assert [len(item.markers) for item in pictures] == [1, 2, 0]
    assert [len(item.markers) for item in sounds] == [0, 0, 1]
    assert [item.duration() for item in pictures] == [item.duration() for item in sounds]
    assert pictures[0].media_reference.target_url.endswith("/footage/%E8%AC%9B%E7%BE%A9%20100%25.mov")
