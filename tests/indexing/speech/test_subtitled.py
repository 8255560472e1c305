import pytest
from spoken_media import LAUNCH, RATE, TEAM, assert_says, error_rate, joined, said, text_of, transcribe, write


def srt(path, *cues):
    """Cues are (start, end, text), in whole seconds."""
    times = ((f"00:{time // 60:02}:{time % 60:02},000" for time in cue[:2]) for cue in cues)
    blocks = [
        f"{n}\n{' --> '.join(pair)}\n{cue[2]}\n" for n, (pair, cue) in enumerate(zip(times, cues, strict=True), 1)
    ]
    path.write_text("\n".join(blocks), encoding="utf-8")
    return path


def speech():
    return joined(1, said(LAUNCH), 6 - len(said(LAUNCH)) / RATE, said(TEAM), 1)


@pytest.fixture
def talk(tmp_path):
    return write(tmp_path / "talk.m4a", speech())


def test_subtitles_stand_in_for_the_speech_they_cover(talk):
    srt(talk.with_suffix(".srt"), (1, 3, "ANNA: Lift-off slips"), (3, 5, "to Friday."), (7, 10, "[engines roar]"))
    cue, *rest = transcribe(talk).utterances
    assert (cue.start, cue.end, cue.speaker, cue.text) == (1, 5, "ANNA", "Lift-off slips to Friday.")
    effect, heard = sorted(rest, key=lambda utterance: utterance.language)
    assert effect.text == "[engines roar]"
    assert error_rate(TEAM, heard.text) == 0 and heard.start == pytest.approx(7, abs=0.5)


def test_subtitles_can_be_turned_off(talk):
    srt(talk.with_suffix(".srt"), (1, 11, "Something else."))
    assert text_of(transcribe(talk)) == "Something else."
    assert_says(transcribe(talk, "subtitles=false"), {1: LAUNCH, 7: TEAM})


def test_an_unreadable_sidecar_is_named_and_the_speech_is_heard(talk):
    talk.with_suffix(".srt").write_text("<html>Not found</html>")
    found = transcribe(talk)
    assert_says(found, {1: LAUNCH, 7: TEAM})
    (note,) = found.notes
    assert "talk.srt" in note and "no timed text" in note


def test_of_several_languages_the_spoken_one_is_taken(talk):
    for tag in ("de", "eng", "en.forced", "fr"):
        srt(talk.with_suffix(f".{tag}.srt"), (1, 11, f"From {tag}"))
    assert text_of(transcribe(talk)) == "From eng"
    assert text_of(transcribe(talk, "language=fr")) == "From fr"


def test_embedded_cues_each_come_out_once_across_parts(tmp_path):
    cues = [(start, start + 9, f"Cue {start}.") for start in range(0, 170, 10)]
    tracks = [(srt(tmp_path / "a.srt", (1, 2, "Hallo.")), "ger"), (srt(tmp_path / "b.srt", *cues), "eng")]
    found = transcribe(write(tmp_path / "silent.mkv", picture=180, subtitles=tracks), "language=en", parts=4)
    assert [(line.start, line.end, line.text) for line in found.utterances] == cues
