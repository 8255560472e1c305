import numpy as np
import pytest
from spoken_media import RATE, Audio, joined, write

from vidclue.media.recording import probe
from vidclue.media.sound import audio_tracks, read_sound
from vidclue.records import Span

BEEP = (0.5 * np.sin(np.arange(RATE // 2) * 2 * np.pi * 440 / RATE)).astype(np.float32)
FORMS = {
    "m4a": "aac",
    "mkv": "libopus",
    "mp3": "libmp3lame",
    "ts": "mp2",
    "ogg": "libopus",
    "flac": "flac",
    "wav": "pcm_s16le",
    "aac": "aac",
}


def beep_start(path, span):
    recording = probe(path)
    sound = read_sound(recording, audio_tracks(recording)[0], span)
    assert len(sound.samples) == round(span.seconds * RATE) and sound.damaged == ()
    loud = np.flatnonzero(np.abs(sound.samples) > 0.2)
    return span.start + loud[0] / RATE if len(loud) else None


@pytest.mark.parametrize("suffix", FORMS)
def test_a_sound_has_one_time_wherever_the_reading_starts(tmp_path, suffix):
    path = write(tmp_path / f"beep.{suffix}", Audio({0: joined(21, BEEP, 3)}, FORMS[suffix]))
    starts = [0, *np.random.default_rng(0).uniform(0, 20, 3).tolist(), 20.9]
    assert [beep_start(path, Span(start, 24)) for start in starts] == pytest.approx([21] * 5, abs=0.1)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_track_that_stops_early_is_silent_from_there(tmp_path, suffix):
    path = write(tmp_path / f"short.{suffix}", joined(9, BEEP), picture=60)
    assert beep_start(path, Span(8, 30)) == pytest.approx(9, abs=0.1)
    assert beep_start(path, Span(30, 60)) is None


def test_a_change_of_channels_midway(tmp_path):
    mono = write(tmp_path / "mono.ts", joined(5), picture=5)
    stereo = Audio({0: np.stack([joined(2, BEEP, 2)] * 2)}, layout="stereo")
    later = write(tmp_path / "stereo.ts", stereo, picture=5, origin=5)
    (tmp_path / "both.ts").write_bytes(mono.read_bytes() + later.read_bytes())
    assert beep_start(tmp_path / "both.ts", Span(0, 10)) == pytest.approx(7, abs=0.3)
