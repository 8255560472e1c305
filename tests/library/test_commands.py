"""The library's commands, as typed."""

import json
import subprocess
import sys

import av
import pytest
from click.testing import CliRunner
from tone_video import write_tone_video

from vidclue.cli import cli
from vidclue.cli.printing import plain
from vidclue.cli.progress import ProgressBar
from vidclue.library.reports import Progress


@pytest.fixture
def vidclue(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tone_video(tmp_path / "talk.mp4")
    return lambda *arguments, **options: CliRunner().invoke(cli, arguments, catch_exceptions=False, **options)


def test_index_list_info_forget(vidclue):
    assert vidclue("index", "talk.mp4", "--recorded-at", "2026-03-14 02:00").stdout.startswith("Indexed 1 file (0:06)")
    assert vidclue("index", ".").stdout == "1 file already indexed.\n"
    assert vidclue("list").stdout == "    0:06  2026-03-14 02:00  talk.mp4\n"
    assert [(one["duration"], one["state"]) for one in json.loads(vidclue("list", "--json").stdout)] == [(6, "present")]
    assert "4 words (en)" in vidclue("info", "talk.mp4").stdout
    assert json.loads(vidclue("info", "talk.mp4", "--json").stdout)["recorded_from"] == "--recorded-at"
    assert vidclue("forget", "talk.mp4", "--dry-run").stdout == "Would forget talk.mp4\n"
    assert vidclue("forget", "talk.mp4").stdout == "Forgot talk.mp4\n"
    assert "empty" in vidclue("list").stderr


def test_speech_options_reach_the_stage(vidclue):
    vidclue("index", "talk.mp4", "--language", "de", "--vocabulary", 'Walrus, "é"', "--vocabulary", "QUINCE")

    spoken = json.loads(vidclue("transcript", "talk.mp4", "--format", "json").stdout)

    assert [(said["text"], said["language"]) for said in spoken] == [("The Walrus.", "de"), ("The QUINCE.", "de")]


def test_a_bad_file_is_named_and_fails_the_run(vidclue, tmp_path):
    (tmp_path / "bad.mp4").write_text("no")

    result = vidclue("index", ".")

    assert result.exit_code == 1
    assert result.stdout.startswith("Indexed 1 file")
    assert result.stdout.endswith("1 failed.\n")
    assert result.stderr.count("\n") == result.stderr.count("bad.mp4") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "index typo.mp4",
        "index talk.mp4 --recorded-at someday",
        "index talk.mp4 --language klingon",
        "transcript typo.mp4",
        "transcript .",
        "transcript talk.mp4 --from 9:00",
        "info talk.mp4",
        "forget",
        "activity",
        "watch talk.mp4",
        "--profile typo index talk.mp4",
        "--set speech.typo=1 index talk.mp4",
    ],
)
def test_an_error_is_one_line(vidclue, arguments):
    result = vidclue(*arguments.split())

    assert (result.exit_code, result.stdout, result.stderr[:7], result.stderr.count("\n")) == (1, "", "Error: ", 1)


@pytest.mark.parametrize("form", ["srt", "vtt"])
def test_ffmpeg_reads_the_subtitles_back(vidclue, tmp_path, form):
    assert vidclue("transcript", "talk.mp4").stdout == "The walrus.\nThe quince.\n"
    (tmp_path / f"out.{form}").write_text(vidclue("transcript", "talk.mp4", "--format", form).stdout)

    with av.open(tmp_path / f"out.{form}") as container:
        cues = [(float(cue.pts * cue.time_base), bytes(cue)) for cue in container.demux() if cue.size]

    assert cues == [(pytest.approx(1.1, abs=0.2), b"The walrus."), (pytest.approx(4.1, abs=0.2), b"The quince.")]


def test_words_stay_words_in_subtitles(vidclue, tmp_path):
    (tmp_path / "talk.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:06.000\nIf a &lt; b --&gt; R&amp;D wins.\n")

    assert "\nIf a &lt; b --&gt; R&amp;D wins.\n" in vidclue("transcript", "talk.mp4", "--format", "vtt").stdout
    assert vidclue("transcript", "talk.mp4", "--format", "srt").stdout.count("-->") == 1


def test_nothing_in_a_name_steers_the_terminal(vidclue, tmp_path):
    name = "\x1b]0;title\x07\x9b2J\u202e.mp4"
    (tmp_path / "talk.mp4").rename(tmp_path / name)
    (tmp_path / f"bad{name}").touch()

    for arguments in (["index", "."], ["list"], ["list", "--json"], ["info", name], ["activity"], ["forget", name]):
        output = vidclue(*arguments, color=True).output
        assert "title" in output
        assert not any(control in output for control in ("\x1b]", "\x07", "\x9b", "\u202e"))
    assert plain("講義\té\n") == "講義\té\n"


def test_activity_is_in_the_order_that_it_happened(vidclue, tmp_path):
    write_tone_video(tmp_path / "gate" / "a 2026-03-14 03.00.mp4", shade=1)
    write_tone_video(tmp_path / "gate" / "b 2026-03-14 02.00.mp4", shade=2)
    write_tone_video(tmp_path / "gate" / "c 2026-03-14 05.00.mp4", shade=3)

    result = vidclue("activity", "gate", "--from", "14 March 01:00", "--to", "04:00", "--json")

    assert [hit["recorded_at"][11:19] for hit in json.loads(result.stdout)["hits"]] == ["02:00:03", "03:00:03"]


def test_the_bar_shows_the_time_left_on_a_terminal(monkeypatch, capsys, tmp_path):
    now = [0.0]
    monkeypatch.setattr("vidclue.cli.progress.monotonic", lambda: now[0])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with ProgressBar() as bar:
        for now[0] in (0, 25):
            bar(Progress("indexing", tmp_path / "[red]talk.mp4", now[0], 100))

    drawn = capsys.readouterr().err
    assert "[red]talk.mp4" in drawn
    assert "1:15 left" in drawn


def test_completion(vidclue):
    def complete(words):
        typed = {"_VIDCLUE_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return vidclue(env=typed, prog_name="vidclue").stdout.split()

    assert "_VIDCLUE_COMPLETE" in vidclue("completion", "zsh").stdout
    assert complete("vidclue in") == ["plain,index", "plain,info"]
    assert complete("vidclue index --redo p") == ["plain,picture"]


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [("--help", "sqlite3 numpy pydantic rich"), ("list", "numpy pydantic rich av"), ("index .", "numpy rich av cv2")],
)
def test_quick_commands_import_nothing_heavy(vidclue, arguments, unused):
    vidclue("index", ".")
    command = [sys.executable, "-X", "importtime", "-m", "vidclue", *arguments.split()]

    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "click" in imports.split()
    assert set(unused.split()).isdisjoint(imports.split())
