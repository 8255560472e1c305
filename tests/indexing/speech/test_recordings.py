"""Sound as it comes in real files, on the default models."""

import numpy as np
import pytest
from spoken_media import (
    LAUNCH,
    MISSION,
    RATE,
    TEAM,
    Audio,
    assert_says,
    decoded,
    error_rate,
    joined,
    narration,
    said,
    shared,
    silence,
    text_of,
    transcribe,
    write,
)

from vidclue.errors import CancelledError, MediaError
from vidclue.media.recording import probe


def test_the_sample_comes_out_in_sentences(sample_video):
    steps = []
    found = transcribe(sample_video, advance=steps.append)
    script = sample_video.with_suffix(".txt").read_text(encoding="utf-8")
    assert error_rate(script, text_of(found)) < 0.08
    assert len(found.utterances) == script.count(".")
    assert {utterance.language for utterance in found.utterances} == {"en"}
    assert sum(steps) == pytest.approx(probe(sample_video).duration)


def test_parts_that_meet_in_mid_sentence_lose_and_double_nothing(tmp_path):
    path = write(tmp_path / "talk.m4a", joined(1, said(MISSION), 1, said(LAUNCH), 1, said(TEAM), 1))
    whole = transcribe(path)
    assert whole.utterances[1].start < probe(path).duration / 2 < whole.utterances[1].end
    assert error_rate(text_of(whole), text_of(transcribe(path, parts=2))) == 0


@pytest.mark.parametrize(("name", "origin"), [("a.mkv", 0), ("a.mp4", 0), ("a.ts", 3600)])
def test_late_audio_keeps_the_players_clock(tmp_path, name, origin):
    path = write(tmp_path / name, Audio({5: joined(1, said(LAUNCH), 1)}), picture=12, origin=origin)
    assert_says(transcribe(path), {6: LAUNCH})


def test_a_gap_in_the_audio_moves_nothing_and_is_no_damage(tmp_path):
    audio = Audio({0: joined(1, said(LAUNCH), 1), 40: joined(1, said(TEAM), 1)})
    found = transcribe(write(tmp_path / "gap.mkv", audio, picture=46))
    assert_says(found, {1: LAUNCH, 41: TEAM})
    assert found.gaps == ()


def test_speech_on_the_second_track_is_found(tmp_path):
    speech = joined(1, said(LAUNCH), 1)
    hiss = np.random.default_rng(0).normal(0, 0.02, len(speech))
    found = transcribe(write(tmp_path / "two.mkv", hiss, speech))
    assert_says(found, {1: LAUNCH})
    assert "audio track 2" in found.notes[0]


def test_the_track_can_be_chosen(tmp_path):
    path = write(tmp_path / "two.mkv", joined(1, said(LAUNCH), 1), joined(1, said(TEAM), 1))
    assert_says(transcribe(path), {1: LAUNCH})
    assert_says(transcribe(path, "audio_track=2"), {1: TEAM})
    with pytest.raises(MediaError, match=r"two\.mkv: there is no audio track 3: it has 2"):
        transcribe(path, "audio_track=3")


def test_surround_sound_with_speech_in_the_centre(tmp_path):
    speech = joined(1, said(LAUNCH), 1)
    channels = np.random.default_rng(0).normal(0, 0.03, (6, len(speech)))
    channels[2], channels[3] = speech, np.sin(np.arange(len(speech)) * 2 * np.pi * 60 / RATE)
    assert_says(transcribe(write(tmp_path / "film.mkv", Audio({0: channels}, layout="5.1"))), {1: LAUNCH})


def test_channels_in_opposite_phase(tmp_path):
    speech = joined(1, said(LAUNCH), 1)
    audio = Audio({0: np.stack([speech, -speech])}, "pcm_s16le", "stereo")
    assert_says(transcribe(write(tmp_path / "phase.wav", audio)), {1: LAUNCH})


def test_quiet_speech_after_loud(tmp_path):
    audio = Audio({0: joined(1, said(LAUNCH), 5 - len(said(LAUNCH)) / RATE, 0.002 * said(TEAM), 1)}, "flac")
    assert_says(transcribe(write(tmp_path / "quiet.flac", audio)), {1: LAUNCH, 6: TEAM})


def _sounds():
    time, random = np.arange(20 * RATE) / RATE, np.random.default_rng(0)
    notes = 220 * 2 ** (random.choice([0, 2, 4, 7, 9, 12], 50).repeat(len(time) // 50) / 12)
    return {
        "silence": silence(20),
        "noise": random.normal(0, 0.1, len(time)),
        "faint hiss": random.normal(0, 0.0005, len(time)),
        "hum": 0.3 * np.sign(np.sin(2 * np.pi * 50 * time)),
        "tune": sum(np.sin(2 * np.pi * k * notes * time) / k for k in (1, 2, 3)) * np.exp(-5 * (time % 0.4)) / 4,
    }


@pytest.mark.parametrize("kind", _sounds())
def test_no_words_are_invented(tmp_path, kind):
    assert transcribe(write(tmp_path / "sound.flac", Audio({0: _sounds()[kind]}, "flac"))).utterances == ()


@pytest.mark.parametrize("name", ["music_jazz.ogg", "whale.ogg"])
def test_no_words_are_invented_for_music_or_whales(name):
    assert transcribe(shared(f"speech/{name}")).utterances == ()


def test_speech_over_music(tmp_path):
    music = decoded(shared("speech/music_jazz.ogg"))[: 30 * RATE]
    speech = joined(12, said(LAUNCH), 20)[: len(music)]
    assert_says(transcribe(write(tmp_path / "mix.m4a", speech + 0.3 * music)), {12: LAUNCH})


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.mkv", "aac"), ("a.ts", "aac"), ("a.flac", "flac"), ("a.ogg", "libopus")]
)
def test_damage_midway_is_reported_and_the_rest_is_heard(tmp_path, name, codec):
    speech = joined(1, said(LAUNCH), 15 - len(said(LAUNCH)) / RATE, said(TEAM), 1)
    hiss = np.random.default_rng(0).normal(0, 0.01, len(speech))
    path = write(tmp_path / name, Audio({0: speech + hiss}, codec))
    data = bytearray(path.read_bytes())
    first, last = int(0.4 * len(data)), int(0.6 * len(data))
    data[first:last] = np.random.default_rng(1).bytes(last - first)
    path.write_bytes(data)
    found = transcribe(path)
    assert_says(found, {1: LAUNCH, 16: TEAM})
    (gap,) = found.gaps
    assert (gap.source, gap.cause) == ("speech", "damaged")
    assert 5 < gap.start < 9.5 < 11 < gap.end < 15


def test_a_truncated_file_reports_what_is_missing(tmp_path):
    speech = joined(1, said(LAUNCH), 25 - len(said(LAUNCH)) / RATE)
    hiss = np.random.default_rng(0).normal(0, 0.01, len(speech))
    path = write(tmp_path / "cut.flac", Audio({0: speech + hiss}, "flac"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    found = transcribe(path)
    assert_says(found, {1: LAUNCH})
    assert min(gap.start for gap in found.gaps) == pytest.approx(12, abs=2)
    assert max(gap.end for gap in found.gaps) == pytest.approx(26, abs=0.5)


def test_cancelling_stops_the_work(tmp_path):
    def cancel(seconds):
        raise CancelledError

    with pytest.raises(CancelledError):
        transcribe(write(tmp_path / "a.m4a", narration()[: 6 * RATE]), advance=cancel)


def test_every_shared_format_can_be_heard():
    heard = {path.name: transcribe(path) for path in sorted(shared("formats").iterdir())}
    spoken = {name: text_of(found) for name, found in heard.items() if found.utterances}
    assert set(spoken) == {"autoeditor_example.mp4", "mov_text_subs.mp4", "multi_audio.mkv", "srt_subs.mkv"}
    assert "use only the keyboard" in spoken["multi_audio.mkv"]
    assert spoken["srt_subs.mkv"] == "This is the first subtitle."
    banana = heard["autoeditor_example.mp4"].utterances[-1]
    assert "banana" in banana.text.lower() and banana.start == pytest.approx(40, abs=0.5)
    assert {name for name, found in heard.items() if found.gaps} == set()
