"""The speech stage: one part of a recording in, its utterances out."""

from collections.abc import Callable
from dataclasses import replace

from vidclue.engines import Engines
from vidclue.indexing.speech import subtitled
from vidclue.indexing.speech.sentences import sentences
from vidclue.indexing.speech.transcription import spoken_language, transcribe, unexplained
from vidclue.indexing.speech.voice import Mask, Voice, find_voice
from vidclue.media.recording import Recording
from vidclue.media.sound import audio_tracks
from vidclue.profile import Profile
from vidclue.profile.speech import SpeechSettings
from vidclue.records import Findings, Gap, Span, Utterance


def listen(
    recording: Recording, span: Span, engines: Engines, profile: Profile, advance: Callable[[float], None]
) -> Findings:
    """Subtitles where they cover the speech, and Whisper's words for the rest.

    Parts meet at a pause, so utterances may lie a few seconds outside the span.
    """
    settings = profile.speech
    tracks = audio_tracks(recording, settings.audio_track)
    voice = find_voice(recording, tracks, span, engines.vad, settings.threshold) if tracks else None
    choices, notes = subtitled.find_subtitles(recording, span) if settings.subtitles else ([], [])
    lines = subtitled.choose(choices, lambda: _language(voice, engines, settings))
    own = [
        replace(line, end=min(line.end, recording.duration)) for line in lines if span.start <= line.start < span.end
    ]
    utterances = subtitled.join_fragments(own)

    if voice and (wanted := _uncovered(voice, lines)).any():
        words = transcribe(voice, wanted, engines.speech, settings, lambda share: advance(share * span.seconds))
        utterances += sentences(words, voice)
    else:
        advance(span.seconds)

    damaged: list[Span] = []
    if voice:
        damaged += voice.damaged
        if voice.track != tracks[0]:
            notes.append(f"Speech was taken from audio track {voice.track.number}. --audio-track chooses another.")
        if recording.missing and span.end >= recording.duration - 0.001:
            damaged.append(recording.missing)
    return Findings(
        utterances=tuple(sorted(utterances, key=lambda utterance: utterance.start)),
        gaps=tuple(Gap(hole.start, hole.end, "speech", "damaged") for hole in damaged),
        notes=tuple(notes),
    )


def _uncovered(voice: Voice, lines: list[Utterance]) -> Mask:
    covering = [line for line in lines if line.overlap(voice) > 0 and subtitled.covers_speech(line)]
    return unexplained(voice, covering, voice.spoken) if covering else voice.spoken


def _language(voice: Voice | None, engines: Engines, settings: SpeechSettings) -> str:
    if settings.language != "auto":
        return settings.language
    if voice is None:
        return ""
    heard = spoken_language(voice, engines.speech, settings) if voice.spoken.any() else ""
    return heard or subtitled.language_code(voice.track.language)
