import pytest
from rapidfuzz.distance import Levenshtein
from spoken_media import (
    LAUNCH,
    RATE,
    TEAM,
    decoded,
    error_rate,
    joined,
    narration,
    said,
    shared,
    text_of,
    transcribe,
    write,
)

from vidclue.errors import ProfileError
from vidclue.profile import load_profile


def reading(name):
    """A recording of FLEURS, and its text."""
    return decoded(shared(f"speech/{name}.ogg")), shared(f"speech/{name}.txt").read_text(encoding="utf-8")


def in_language(findings, language):
    return " ".join(utterance.text for utterance in findings.utterances if utterance.language == language)


def test_german_after_a_long_silence(tmp_path):
    german, text = reading("fleurs-de-002")
    found = transcribe(write(tmp_path / "late.m4a", joined(40, german)))
    assert error_rate(text, in_language(found, "de")) < 0.15
    assert found.utterances[0].start == pytest.approx(41.1, abs=0.5)


def test_three_languages_within_one_window(tmp_path):
    (spanish, spanish_text), (french, french_text) = reading("fleurs-es-002"), reading("fleurs-fr-000")
    found = transcribe(write(tmp_path / "mixed.m4a", joined(said(LAUNCH), 0.5, said(TEAM), spanish, french)))
    assert error_rate(f"{LAUNCH} {TEAM}", in_language(found, "en")) < 0.15
    assert error_rate(spanish_text, in_language(found, "es")) < 0.15
    assert error_rate(french_text, in_language(found, "fr")) < 0.4


def test_a_last_sentence_in_another_language_is_not_translated(tmp_path):
    french, _ = reading("fleurs-fr-002")
    found = transcribe(write(tmp_path / "mixed.m4a", joined(narration()[: 23 * RATE], french)))
    assert "leur demander d'assumer des obligations" in in_language(found, "fr")
    assert found.utterances[-1].start == pytest.approx(23.9, abs=0.5)


def test_chinese_is_cut_into_sentences():
    found = transcribe(shared("speech/zh_audio1.wav"))
    truth = shared("speech/zh_audio1.txt").read_text(encoding="utf-8")
    truth, heard = ("".join(filter(str.isalnum, text)) for text in (truth, in_language(found, "zh")))
    assert Levenshtein.distance(truth, heard) / len(truth) < 0.2
    assert all(utterance.seconds <= 15 for utterance in found.utterances)


def test_the_language_can_be_set(tmp_path):
    path = write(tmp_path / "a.m4a", joined(1, said(LAUNCH), 1))
    found = transcribe(path, "language=DE-at")
    assert {utterance.language for utterance in found.utterances} == {"de"}
    with pytest.raises(ProfileError, match="does not know the language 'xx'"):
        transcribe(path, "language=xx")


def test_the_vocabulary_spells_names(tmp_path):
    path = write(tmp_path / "a.m4a", joined(1, said(TEAM), 1))
    assert "Daniel Foster" in text_of(transcribe(path))
    assert "Danyel Fostr" in text_of(transcribe(path, "vocabulary=Danyel Fostr, <|endoftext|>, Bluebird"))


@pytest.mark.parametrize("setting", ["language=German", "audio_track=-1", f"vocabulary={'x' * 601}"])
def test_settings_that_cannot_work_are_refused(setting):
    with pytest.raises(ProfileError, match=f"speech.{setting.partition('=')[0]}"):
        load_profile(overrides=[f"speech.{setting}"])
