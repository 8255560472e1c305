import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from timed_video import frame_numbers, write_timed_video

from vidclue import Library
from vidclue.cli import cli
from vidclue.media.recording import probe


@pytest.fixture(autouse=True)
def video(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_timed_video(tmp_path / "talk.mp4")


def clip(*arguments, given=None):
    return CliRunner().invoke(cli, ["clip", *arguments], input=given, catch_exceptions=False)


def test_a_range_needs_no_index_and_never_replaces_an_earlier_clip():
    assert clip("talk.mp4", "--from", "0:02", "--to", "3").stdout == "talk_0-02.mp4\n"
    assert clip("talk.mp4", "--from", "2.5").stdout == "talk_0-02_2.mp4\n"
    assert frame_numbers("talk_0-02.mp4") == list(range(20, 30))
    assert frame_numbers("talk_0-02_2.mp4") == list(range(25, 60))


def test_a_range_on_the_calendar(library_with_sample, sample_video):
    with Library() as library:
        library.index(shutil.copy(sample_video, "gate.mp4"), recorded_at="2026-03-14 02:00")
    result = clip("gate.mp4", "--from", "2026-03-14 02:00:40", "--to", "2026-03-14 02:00:41")
    assert result.stdout == "gate_0-40.mp4\n"
    assert "14 Mar 2026" in result.stderr


@pytest.mark.parametrize(("encoding", "indent"), [("utf-8", None), ("utf-16", 2)])
def test_each_citation_is_cut_and_a_bad_one_fails_alone(library_with_sample, sample_video, encoding, indent):
    moment = {"video": str(sample_video), "start": 40, "end": 40.2}
    results = [{"citations": [{**moment, "video": "gone.mp4"}, moment]}, {"hits": [moment]}]
    given = "\r\n".join(json.dumps(result, indent=indent) for result in results).encode(encoding)
    result = clip("--citations", "-", "--pad", "0.1", "-o", "evidence", given=given)
    assert result.exit_code == 1
    assert "gone.mp4" in result.stderr
    (made,) = Path("evidence").iterdir()
    assert probe(made).duration == pytest.approx(0.4, abs=0.1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("talk.mp4", "--from or --to"),
        ("absent.mp4 --to 1", "no such file"),
        ("talk.mp4 --from 9", "ends at 0:06"),
        ("talk.mp4 --from 3 --to 2 --pad 5", "empty"),
        ("talk.mp4 --from soonish", "soonish"),
        ("talk.mp4 --to 1 -o talk.mp4 --force", "the recording itself"),
        ("talk.mp4 --to 1 -o kept.mp4", "--force"),
        ("talk.mp4 --to 1 -o clip.mov", "MP4"),
        ("--citations talk.mp4", "no citations"),
    ],
)
def test_a_bad_request_changes_nothing(tmp_path, arguments, cause):
    Path("kept.mp4").write_text("kept")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = clip(*arguments.split())
    assert result.exit_code != 0
    assert cause in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
