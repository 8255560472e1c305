import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from tone_video import WORDS, write_tone_video

from vidclue.errors import InputError
from vidclue.library import times
from vidclue.library.recorded import recording_time
from vidclue.records import Video


@pytest.fixture(autouse=True)
def in_berlin(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set here")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def hour_from(moment):
    return Video(1, Path("gate.mp4"), 3600.0, True, False, datetime.fromisoformat(moment).astimezone())


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("1:30", 90), ("01:02:05.5", 3725.5), ("75:00", 4500), ("1h 2m", 3720), ("5 min", 300), (2.5, 2.5)],
)
def test_places_in_a_video(text, seconds):
    assert times.player_time(text) == seconds


@pytest.mark.parametrize(
    ("recorded", "start", "end", "window"),
    [
        ("2026-03-14 01:30", "14 March 02:00", "04:00", (1800, 3600)),
        ("2026-03-14 01:30", "01:40", "March 14 2am", (600, 1800)),
        ("2026-03-15 00:00", "2026-03-14 23:00", "00:10", (0, 600)),
        ("2026-03-14 23:30", "23:45", "2026-03-15 00:15", (900, 2700)),
        ("2026-03-14 23:30", "14 March", "14 March", (0, 1800)),
        ("2026-03-14 23:30", None, "14.03.2026", (0, 1800)),
        ("2026-04-03 10:00", "03.04.2026 10:30", None, (1800, 3600)),
        ("2026-03-14 02:00", "2026-03-14T01:30Z", None, (1800, 3600)),
        ("2025-12-31 23:30", "31 Dec 23:45", "1 Jan 00:15", (900, 2700)),
        ("2026-01-01 00:00", "31 Dec 23:45", "1 Jan 00:15", (0, 900)),
        ("2026-03-29 01:30", "2026-03-29 01:45", "03:15", (900, 2700)),  # The clocks go forward at two.
        ("2024-02-29 10:00", "29 Feb 10:30", None, (1800, 3600)),
        ("2026-03-14 01:30", "02:00", "04:00", (120, 240)),
    ],
)
def test_ranges(recorded, start, end, window):
    times.check(start, end)

    (found,) = times.period([hour_from(recorded)], start, end).windows

    assert (found.start, found.end) == window


def test_a_date_without_a_year_finds_the_year_that_has_recordings_and_says_which():
    videos = [hour_from("2024-03-14 02:30"), hour_from("2026-07-01 12:00"), hour_from("2022-03-14 02:30")]

    period = times.period(videos, "14 March 02:00", "04:00")

    assert [window.video for window in period.windows] == videos[:1]
    assert period.notes == ("Looked at what was recorded from Thu 14 Mar 2024 02:00 CET to Thu 14 Mar 2024 04:00 CET.",)


def test_yesterday():
    video = hour_from(f"{date.today() - timedelta(days=1)} 14:00")

    assert times.period([video], "yesterday 14:30", None).windows[0].start == 1800


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("soon", None),
        ("", None),
        ("-5", None),
        ("1:75", None),
        (float("nan"), None),
        ("2:00", "1:00"),
        ("2:00:00", None),
        ("10pm", None),
        ("31 February 2026", None),
        ("2026-03-14 02:00 XYZ", None),
        ("2026-03-15", "2026-03-13"),
        ("15 March 04:00", "15 March 02:00"),
        ("14 March 02:00", 30),
        ("14 March 02:00", "30"),
        ("9" * 500, None),
    ],
)
def test_what_cannot_be_meant_is_refused(start, end):
    with pytest.raises(InputError):
        times.period([hour_from("2026-03-14 01:30")], start, end)


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        ("gate_2026-03-14_02-00-05.mp4", "2026-03-14 02:00:05"),
        ("ch01_20260314020005_20260314030005.dav", "2026-03-14 02:00:05"),
        ("VID_20260714_020005.mp4", "2026-07-14 02:00:05"),
        ("PXL_20260314_020005123.mp4", "2026-03-14 03:00:05"),
        ("GMT20260314-020005_Recording.mp4", "2026-03-14 03:00:05"),
        ("20260314T020005Z.ts", "2026-03-14 03:00:05"),
        ("Screen Recording 2026-03-14 at 2.00.05\u202fPM.mov", "2026-03-14 14:00:05"),
        ("2026-03-14 02.00 gate.mp4", "2026-03-14 02:00"),
        ("lecture 2026-03-14.mp4", "2026-03-14"),
        ("2026-03-14_1080p.mp4", "2026-03-14"),
        ("2026-03-14_2160p.mp4", "2026-03-14"),
        ("2026-03-14_1440p.mp4", "2026-03-14"),
        ("20260314_0200.mp4", "2026-03-14 02:00"),
        ("DSC_20261399.mp4", None),
        ("1920x1080.mp4", None),
    ],
)
def test_recording_times_in_names(name, moment):
    assert recording_time(Path(name), None)[0] == (moment and datetime.fromisoformat(moment).astimezone())


def test_a_time_in_the_name_outranks_the_metadata_and_a_mere_date_does_not():
    exported = datetime(2026, 5, 1, 9, tzinfo=UTC)

    assert recording_time(Path("2026-03-14_02-00.mp4"), exported)[1] == "file name"
    assert recording_time(Path("2026-03-14_0001.mp4"), exported) == (exported, "metadata")


def test_one_night_is_searched_across_files(library, tmp_path):
    write_tone_video(tmp_path / "gate_2026-03-14_01-59-54.mp4", ["walrus", "fjord", "marmot", "walrus"])
    write_tone_video(tmp_path / "metadata.mp4", ["walrus"], created="2026-03-14T02:00:00Z")
    library.index(write_tone_video(tmp_path / "given.mp4", ["walrus"], shade=1), recorded_at="2026-03-14 05:00")
    write_tone_video(tmp_path / "undated.mp4", WORDS[:1], shade=2)
    night = {"start": "14 March 02:00", "end": "04:00"}

    hits = library.search("walrus", tmp_path, **night)

    assert {hit.video.path.name[:4] for hit in hits} == {"gate", "meta"}
    assert "14 Mar 2026 02:00 CET" in hits.notes[0]
    assert "undated.mp4: left out" in hits.notes[1]
    nothing = library.ask("Who came?", start="2020-01-01", end="2020-01-02")
    assert (nothing.text, nothing.notes[0][:20]) == (None, "Nothing was recorded")


def test_one_recording_time_is_not_given_to_many_files(library, tmp_path):
    paths = [write_tone_video(tmp_path / f"{shade}.mp4", shade=shade) for shade in range(2)]

    with pytest.raises(InputError, match="one recording"):
        library.index(*paths, recorded_at="2026-03-14 02:00")


def test_renaming_a_file_dates_it_unless_a_time_was_given(library, tmp_path):
    library.index(path := write_tone_video(tmp_path / "a.mp4"))

    path = path.rename(tmp_path / "2026-03-14.mp4")
    assert library.index(path).known[0].recorded_at.day == 14
    library.index(path, recorded_at="2026-03-20")
    assert library.index(path.rename(tmp_path / "2026-03-15.mp4")).known[0].recorded_at.day == 20
