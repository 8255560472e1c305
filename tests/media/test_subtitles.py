from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidclue.errors import MediaError
from vidclue.media import subtitles
from vidclue.media.cues import Cue, spoken_lines
from vidclue.media.sidecars import sidecars
from vidclue.media.subtitles import read_sidecar

SRT = """1
00:00:01,000 --> 00:00:03,500
ZOË: <i>Größe</i> & weight,
if 3 < 5

2
01:00:04,000 --> 01:00:06,000
{\\an8}講義 2024
"""
VTT = """WEBVTT

NOTE made for a test

STYLE
::cue { color: white }

3f2b-77/1-0
00:01.000 --> 00:03.500 align:start
<v ZOË><c.loud>Größe</c> &amp; weight,
if 3 &lt; 5</v>

3f2b-77/2-0
01:00:04.000 --> 01:00:06.000
講義 <01:00:05.000>2024
"""
ASS = """[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,not shown
Dialogue: 0,1:00:04.00,1:00:06.00,Default,,0,0,0,,講義\\h2024
Dialogue: 0,0:00:01.00,0:00:03.50,Default,ZOË,0,0,0,,{\\i1}Größe{\\i0} & weight,\\Nif 3 < 5
Dialogue: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,{\\p1}m 0 0 l 100 0 100 100{\\p0}
"""


def read(path, data):
    path.write_bytes(data)
    return [(line.start, line.end, line.speaker, line.text) for line in read_sidecar(path, Path("talk.mp4")).lines]


@pytest.mark.parametrize(("suffix", "text"), [("srt", SRT), ("vtt", VTT), ("ass", ASS)], ids=["srt", "vtt", "ass"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \r\n"])
@pytest.mark.parametrize(
    ("mark", "codec"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)
def test_every_way_of_saving_gives_the_same_lines(tmp_path, suffix, text, newline, mark, codec):
    assert read(tmp_path / f"talk.{suffix}", (mark + text.replace("\n", newline)).encode(codec)) == [
        (1, 3.5, "ZOË", "Größe & weight, if 3 < 5"),
        (3604, 3606, "", "講義 2024"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("talk.srt", b"", "no timed text"),
        ("talk.vtt", b"just words\n", "no timed text"),
        ("talk.ass", SRT.encode(), "no timed text"),
        ("talk.srt", SRT.encode("cp1252", "ignore"), "Save it as UTF-8"),
    ],
)
def test_an_unreadable_file_gets_its_cause(tmp_path, name, data, cause):
    with pytest.raises(MediaError, match=f"{name}.*{cause}"):
        read(tmp_path / name, data)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "talk.srt").open("wb") as file:
        file.truncate(subtitles.MAX_MEGABYTES * 1_000_000 + 1)
    with pytest.raises(MediaError, match="over the limit"):
        read_sidecar(tmp_path / "talk.srt", Path("talk.mp4"))


def lines(*markups):
    cues = [Cue(index, index + 1, markup, "") for index, markup in enumerate(markups)]
    return [(line.speaker, line.text) for line in spoken_lines(cues)]


def test_labels_name_speakers_but_a_lone_colon_does_not():
    assert lines("Ann Lee: Hello.", "Bo: Hi.") == [("Ann Lee", "Hello."), ("Bo", "Hi.")]
    assert lines("Note: this is hot.", "Very.") == [("", "Note: this is hot."), ("", "Very.")]
    assert lines("- ANN: Ready?\n- BO: Yes.") == [("ANN", "Ready?"), ("BO", "Yes.")]


def test_rolling_captions_say_each_row_once():
    assert lines("one two", "one two\nthree", "three\nfour") == [("", "one two"), ("", "three"), ("", "four")]
    assert lines("No.", "No.") == [("", "No."), ("", "No.")]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.builds(Cue, st.integers(-2, 9), st.integers(-2, 9), st.text("aB: <>{}\\N&;v\n\x1b"), st.just(""))))
def test_lines_are_ordered_plain_text(cues):
    found = spoken_lines(cues)
    assert [line.start for line in found] == sorted(line.start for line in found)
    assert all(0 <= line.start < line.end and line.text and line.text.isprintable() for line in found)


def test_sidecars_are_known_by_their_names(tmp_path):
    own = ["Talk.SRT", "talk.de.vtt", "talk.en-GB.sdh.ass", "talk.mp4.srt"]
    for name in [*own, "talk.part2.srt", "talk2.srt", "talk.txt", "._talk.srt"]:
        (tmp_path / name).touch()
    assert {path.name for path in sidecars(tmp_path / "talk.mp4")} == set(own)
