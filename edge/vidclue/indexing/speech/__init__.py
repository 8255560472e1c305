"""The speech stage: one part of a recording in, its utterances out."""

from collections.abc import Callable

from vidclue.engines import Engines
from vidclue.indexing.speech.sentences import sentences
from vidclue.indexing.speech.transcription import transcribe
from vidclue.indexing.speech.voice import find_voice
from vidclue.media.recording import Recording
from vidclue.media.sound import audio_tracks
from vidclue.profile import Profile
from vidclue.records import Findings, Gap, Span


def listen(
    recording: Recording, span: Span, engines: Engines, profile: Profile, advance: Callable[[float], None]
) -> Findings:
    settings = profile.speech
    tracks = audio_tracks(recording, settings.audio_track)
    if not tracks:
        return Findings()
    voice = find_voice(recording, tracks, span, engines.vad, settings.threshold)
    words = []
    if voice.spoken.any():
        words = transcribe(voice, voice.spoken, engines.speech, settings, lambda share: advance(0))
    gaps = tuple(Gap(hole.start, hole.end, "speech", "damaged") for hole in voice.damaged)
    return Findings(utterances=tuple(sentences(words, voice)), gaps=gaps)
