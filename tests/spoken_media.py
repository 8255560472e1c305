"""Recordings made from the sample's narration, and a way to transcribe them as the indexer does."""

import functools
import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from real_models import require_models

from vidclue.engines import Engines
from vidclue.folders import shipped_folder
from vidclue.indexing.speech import listen
from vidclue.media.recording import probe
from vidclue.profile import load_profile
from vidclue.records import Findings, Span

RATE = 16_000
SHARED = Path(__file__).parents[1] / "../shared"

LAUNCH = "The launch was delayed until Friday because of strong winds."
TEAM = "Daniel Foster leads the team that built the satellite."
MISSION = "Our next mission will carry a weather satellite."
_TIMES = {MISSION: (7.2, 10.4), LAUNCH: (10.6, 14.6), TEAM: (18.8, 22.6)}


@functools.cache
def decoded(path):
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("flt", "mono", RATE)
        frames = [out for frame in container.decode(audio=0) for out in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def narration():
    return decoded(shipped_folder("samples") / "tour.mp4")


def said(sentence):
    """The sentence, from its first sound to its last."""
    start, end = _TIMES[sentence]
    samples = narration()[int(start * RATE) : int(end * RATE)]
    loud = np.flatnonzero(np.abs(samples) > 0.03 * np.abs(samples).max())
    return samples[loud[0] : loud[-1]]


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/{name} is not here")
    return SHARED / name


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def joined(*pieces):
    """Samples one after another. A number stands for that many seconds of silence."""
    return np.concatenate([piece if isinstance(piece, np.ndarray) else silence(piece) for piece in pieces])


@dataclass(frozen=True)
class Audio:
    """One track: pieces of sound (samples, or channels × samples) by their start. Nothing is stored between them."""

    pieces: dict
    codec: str = "aac"
    layout: str = "mono"


def write(path, *tracks, picture=0, origin=0, subtitles=()):
    """`picture` is the length of a blank video track. `subtitles` are files to embed, each with its language."""
    with av.open(str(path), "w") as container:
        packets = []
        if picture:
            video = container.add_stream("mpeg4", rate=2, width=32, height=32)
            for index in range(2 * picture):
                frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
                frame.pts = 2 * origin + index
                packets += video.encode(frame)
            packets += video.encode()
        for track in tracks:
            packets += _encode(container, Audio({0: track}) if isinstance(track, np.ndarray) else track, origin)
        for source, language in subtitles:
            with av.open(str(source)) as text:
                stream = container.add_stream_from_template(text.streams[0])
                stream.metadata["language"] = language
                for packet in text.demux():
                    if packet.size:
                        packet.stream = stream
                        packets.append(packet)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _encode(container, track, origin):
    stream = container.add_stream(track.codec, rate=RATE, layout=track.layout)
    stream.codec_context.open()
    size = stream.codec_context.frame_size or 1024
    packets = []
    for start, samples in track.pieces.items():
        channels = np.atleast_2d(samples).astype(np.float32)
        channels = np.pad(channels, [(0, 0), (0, -channels.shape[1] % size)])
        for first in range(0, channels.shape[1], size):
            frame = av.AudioFrame.from_ndarray(channels[:, first : first + size].copy(), "fltp", track.layout)
            frame.sample_rate, frame.time_base = RATE, Fraction(1, RATE)
            frame.pts = round((origin + start) * RATE) + first
            packets += stream.encode(frame)
    return packets + stream.encode()


@functools.cache
def engines():
    profile = load_profile()
    require_models(profile.models.speech, profile.models.vad)
    return Engines(profile)


def transcribe(path, *settings, parts=1, advance=lambda seconds: None):
    recording, profile = probe(path), load_profile(overrides=[f"speech.{setting}" for setting in settings])
    edges = np.linspace(0, recording.duration, parts + 1).tolist()
    found = [listen(recording, Span(*edges[i : i + 2]), engines(), profile, advance) for i in range(parts)]
    return Findings(
        utterances=tuple(utterance for part in found for utterance in part.utterances),
        gaps=tuple(gap for part in found for gap in part.gaps),
        notes=tuple(dict.fromkeys(note for part in found for note in part.notes)),
    )


def text_of(findings):
    return " ".join(utterance.text for utterance in findings.utterances)


def error_rate(truth, heard):
    truth, heard = (re.findall(r"\w+", text.lower()) for text in (truth, heard))
    return Levenshtein.distance(truth, heard) / len(truth)


def assert_says(findings, starts):
    """Exactly these sentences, by their starts, each within half a second of its sound at both ends."""
    assert len(findings.utterances) == len(starts), findings
    for utterance, (start, sentence) in zip(findings.utterances, starts.items(), strict=True):
        assert error_rate(sentence, utterance.text) <= 0.15, utterance
        assert utterance.start == pytest.approx(start, abs=0.5)
        assert utterance.end == pytest.approx(start + len(said(sentence)) / RATE, abs=0.5)
