"""The word error rate of an exported Whisper, against what its original heard in the sample."""

from vidclue.catalog import Measurement, Model
from vidclue.engines.session import Sessions
from vidclue.engines.speech import open_recognizer
from vidclue.profile.speech import SpeechSettings
from vidclue_export.speech_sample import sample_clips, word_error_rate
from vidclue_export.timing import timed


def measure(model: Model, sessions: Sessions) -> list[Measurement]:
    recognizer, clips = open_recognizer(model, sessions), sample_clips()
    settings = SpeechSettings(language="en", beams=1)
    recognizer.transcribe([clips[0][: len(clips[0]) // 10]], settings)
    heard, milliseconds = timed(lambda: recognizer.transcribe(clips, settings), len(clips))
    texts = ["".join(word.text for word in clip.words) for clip in heard]
    rate = word_error_rate(model.settings()["expected"], texts)
    return [Measurement(metric="word_error_rate", value=rate, milliseconds=milliseconds, per="30 s window")]
