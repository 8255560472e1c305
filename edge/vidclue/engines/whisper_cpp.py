"""Whisper on whisper.cpp, through the bindings of pywhispercpp."""

import atexit
import codecs
import queue
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from vidclue.catalog import Model
from vidclue.engines.session import Sessions
from vidclue.engines.speech import Heard, Word, check_language, hint, join_pieces
from vidclue.errors import ModelError
from vidclue.media.sound import RATE, Samples
from vidclue.profile.speech import SpeechSettings

FILE = "ggml-model.bin"

_SHORTEST_CLIP = RATE * 11 // 10
"""whisper.cpp ignores a clip of under a second."""
_TICKS_A_SECOND = 100


class WhisperCpp:
    def __init__(self, model: Model, sessions: Sessions) -> None:
        try:
            import _pywhispercpp
        except ImportError:
            remedy = "Install vidclue with its whisper-cpp extra, or choose an ONNX model such as whisper-base."
            raise ModelError(f"{model.name} runs on whisper.cpp, which is not installed. {remedy}") from None
        self._api = _pywhispercpp
        self._api.whisper_log_set(lambda level, text: None)
        # The bindings would otherwise release that callback after Python has gone, and crash.
        atexit.register(self._api.whisper_log_set, None)
        self._model = model
        self._settings = model.settings()
        self._threads = sessions.threads_per_worker
        # A context serves one caller at a time.
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def transcribe(
        self,
        clips: Sequence[Samples],
        settings: SpeechSettings,
        *,
        likely: str = "",
        advance: Callable[[float], None] = lambda clips: None,
    ) -> list[Heard]:
        check_language(settings.language, self._settings["languages"] or ["en"], self._model.name)
        try:
            context = self._idle.get_nowait()
        except queue.Empty:
            context = self._open()
        try:
            heard = []
            for clip in clips:
                heard.append(self._hear(context, clip, settings))
                advance(1)
            return heard
        finally:
            self._idle.put(context)

    def close(self) -> None:
        while not self._idle.empty():
            self._api.whisper_free(self._idle.get())

    def _open(self) -> Any:
        options = self._api.whisper_context_default_params()
        # Words are timed by cross-attention, which flash attention does not keep.
        options.flash_attn = False
        options.dtw_token_timestamps = True
        options.dtw_aheads_preset = getattr(self._api, self._settings["timing_heads"])
        options.dtw_n_top = 1
        return self._api.whisper_init_from_file_with_params(str(self._model.path(FILE)), options)

    def _hear(self, context: Any, clip: Samples, settings: SpeechSettings) -> Heard:
        api = self._api
        greedy = settings.beams == 1
        options = api.whisper_full_default_params(
            api.WHISPER_SAMPLING_GREEDY if greedy else api.WHISPER_SAMPLING_BEAM_SEARCH
        )
        options.beam_search = {"beam_size": settings.beams, "patience": -1.0}
        options.n_threads = self._threads
        options.language = settings.language if self._settings["languages"] else "en"
        options.initial_prompt = hint(settings.language, settings.vocabulary)
        options.no_timestamps = options.suppress_nst = True
        options.print_progress = False
        options.temperature_inc = 0.0  # Sampling would make the result differ from run to run.
        padded = np.pad(clip, (0, max(0, _SHORTEST_CLIP - len(clip))))
        if code := api.whisper_full(context, options, padded, len(padded)):
            raise ModelError(f"whisper.cpp failed on {self._model.name} with code {code}. Choose an ONNX model.")
        words = join_pieces(self._pieces(context, len(clip) / RATE))
        return Heard(tuple(words), api.whisper_lang_str(api.whisper_full_lang_id(context)))

    def _pieces(self, context: Any, seconds: float) -> Iterator[Word]:
        api = self._api
        characters = codecs.getincrementaldecoder("utf-8")("ignore")
        for segment in range(api.whisper_full_n_segments(context)):
            for index in range(api.whisper_full_n_tokens(context, segment)):
                token = api.whisper_full_get_token_data(context, segment, index)
                if token.id < api.whisper_token_eot(context):
                    time = min(seconds, max(0, token.t_dtw) / _TICKS_A_SECOND)
                    if text := characters.decode(api.whisper_token_to_bytes(context, token.id)):
                        yield Word(time, time, text)
