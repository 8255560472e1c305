"""Packing, going back for skipped speech, and sentences, with no model."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidclue.engines.speech import CLIP_SECONDS, Heard, Word
from vidclue.engines.vad import STEP, STEP_SECONDS
from vidclue.engines.whisper.decoder import Prediction
from vidclue.engines.whisper.search import search
from vidclue.indexing.speech.sentences import LONGEST_SECONDS, sentences
from vidclue.indexing.speech.transcription import pack, transcribe
from vidclue.indexing.speech.voice import Voice, steps
from vidclue.media.sound import RATE
from vidclue.profile.speech import SpeechSettings
from vidclue.records import Utterance


def voice_of(*lengths):
    """Seconds of speech and of silence by turns. Speech is a sound of constant 1."""
    spoken = np.concatenate([np.full(steps(length), index % 2 == 0) for index, length in enumerate(lengths)])
    level = spoken.astype(np.float32)
    return Voice(0, len(spoken) * STEP_SECONDS, None, level[:, None].repeat(STEP, axis=1), level, spoken, ())


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.floats(0.1, 70), min_size=1, max_size=8))
def test_windows_hold_all_the_speech_once_and_fit(lengths):
    voice = voice_of(*lengths)
    windows = pack(voice, voice.spoken)
    kept = np.concatenate(windows)
    assert (np.diff(kept) > 0).all() and voice.spoken[kept].sum() == voice.spoken.sum()
    assert all(0 < len(window) * STEP_SECONDS <= CLIP_SECONDS for window in windows)


def test_windows_are_few_and_end_in_pauses():
    voice = voice_of(*[6, 20] * 12)
    windows = pack(voice, voice.spoken)
    assert len(windows) == 3
    assert not any(voice.spoken[window[-1]] for window in windows)


def test_speech_after_an_early_end_of_text_is_heard_again():
    def first_ten_seconds(clips, settings, **_):
        times = [np.arange(0.2, min(10, len(clip) / RATE), 0.4) for clip in clips]
        return [Heard(tuple(Word(time, time, " la") for time in each), "en") for each in times]

    voice = voice_of(25)
    recognizer = SimpleNamespace(transcribe=first_ten_seconds)
    starts = [word.start for word in transcribe(voice, voice.spoken, recognizer, SpeechSettings(), lambda share: None)]
    assert starts[-1] > 24.5 and 0.2 < np.diff(starts).min() <= np.diff(starts).max() < 0.6


def test_a_slowly_spoken_year_is_not_heard_twice():
    def year(clips, settings, **_):
        return [Heard((Word(0.1, 0.1, " In"), Word(0.3, 0.3, " 1964.")), "en") for _ in clips]

    voice = voice_of(2.2, 1)
    words = transcribe(voice, voice.spoken, SimpleNamespace(transcribe=year), SpeechSettings(), lambda share: None)
    (sentence,) = sentences(words, voice)
    assert (sentence.text, sentence.end) == ("In 1964.", pytest.approx(2.2, abs=0.1))


def texts(text, pace=0.4):
    words = [Utterance(pace * index, pace * index, f" {word}", "en") for index, word in enumerate(text.split())]
    return sentences(words, voice_of(pace * len(words)))


def test_abbreviations_and_initials_end_no_sentence():
    said = ["Dr. Lee met John F. Kennedy in the U.S. Senate.", "Did she?", "No.", "It cost 3.5 million."]
    assert [utterance.text for utterance in texts(" ".join(said))] == said


def test_speech_without_punctuation_is_still_cut():
    found = texts("word " * 150)
    assert max(utterance.seconds for utterance in found) <= LONGEST_SECONDS
    assert sum(len(utterance.text.split()) for utterance in found) == 150


@pytest.mark.parametrize("width", [1, 2])
def test_a_repeating_phrase_is_kept_once(width):
    script = iter([5, *[7, 8, 9] * 100])

    def predict(*_):
        candidates = np.tile([next(script), 1, 2], (1, width, 1))
        return Prediction(candidates, np.tile([-0.1, -9, -9], (1, width, 1)), None, np.zeros((1, width, 4)))

    decoder = SimpleNamespace(begin=predict, extend=predict)
    (best,) = search(decoder, None, width, end=0, limits=[300], pulse=lambda: None)
    assert best.tokens == (5, 7, 8, 9)
