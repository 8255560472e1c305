"""One contract for every way of running Whisper, and for the voice detector, on real models."""

from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest
from real_models import require_models
from spoken_media import LAUNCH, RATE, TEAM, decoded, error_rate, joined, said, shared

from vidclue.engines import Engines
from vidclue.engines.vad import STEP_SECONDS
from vidclue.errors import ProfileError
from vidclue.profile import load_profile
from vidclue.profile.speech import SpeechSettings

BACKENDS = {
    "onnxruntime": ("onnxruntime", "whisper-tiny", "onnxruntime"),
    "openvino": ("openvino", "whisper-tiny", "openvino"),
    "whisper.cpp": ("_pywhispercpp", "whisper-tiny-ggml", "auto"),
}


@pytest.fixture(scope="module", params=BACKENDS)
def recognizer(request):
    module, model, backend = BACKENDS[request.param]
    if not find_spec(module):
        pytest.skip(f"{request.param} is not installed")
    require_models(model)
    engines = Engines(load_profile(overrides=[f"models.speech={model}", f"runtime.backend={backend}"]), workers=2)
    yield engines.speech
    engines.close()


def text_of(heard):
    return "".join(word.text for word in heard.words)


def test_clips_come_back_in_order_as_timed_words(recognizer):
    clips = [joined(6, said(LAUNCH), 1), joined(0.5, said(TEAM), 0.5)]
    done = []
    late, early = recognizer.transcribe(clips, SpeechSettings(language="en"), advance=done.append)
    assert error_rate(LAUNCH, text_of(late)) <= 0.2 and error_rate(TEAM, text_of(early)) <= 0.2
    assert late.words[0].start == pytest.approx(6, abs=0.7)
    assert late.words[-1].end == pytest.approx(6 + len(said(LAUNCH)) / RATE, abs=0.7)
    assert [word.start for word in late.words] == sorted(word.start for word in late.words)
    assert sum(done) == pytest.approx(2)


def test_callers_at_once_each_get_their_own_language(recognizer):
    clips = [decoded(shared("speech/fleurs-es-002.ogg")), joined(0.5, said(LAUNCH), 0.5)]
    with ThreadPoolExecutor(2) as pool:
        (spanish,), (english,) = pool.map(lambda clip: recognizer.transcribe([clip], SpeechSettings(beams=1)), clips)
    assert (spanish.language, english.language) == ("es", "en")
    assert "cantidad de gente" in text_of(spanish) and "Friday" in text_of(english)


def test_an_unknown_language_is_refused(recognizer):
    with pytest.raises(ProfileError, match="'xx'"):
        recognizer.transcribe([said(TEAM)], SpeechSettings(language="xx"))


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_the_voice_detector_finds_speech_past_its_first_block(backend):
    pytest.importorskip(backend)
    require_models("silero-vad")
    detector = Engines(load_profile(overrides=[f"runtime.backend={backend}"])).vad
    times = np.flatnonzero(detector.detect(joined(7, said(TEAM), 2)) > 0.5) * STEP_SECONDS
    assert (times[0], times[-1]) == pytest.approx((7, 7 + len(said(TEAM)) / RATE), abs=0.3)
    assert len(detector.detect(np.zeros(0, np.float32))) == 0
