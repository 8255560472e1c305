"""The models that a profile names, each loaded on its first use."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, cast

from vidclue.engines.lazy import Lazy
from vidclue.engines.session import Sessions

if TYPE_CHECKING:
    from vidclue.engines.ocr import Ocr
    from vidclue.engines.roles import ImageTextEncoder, LanguageModel, Reader, Reranker, Tagger, TextEncoder
    from vidclue.engines.speech import SpeechRecognizer
    from vidclue.engines.vad import VoiceDetector
    from vidclue.profile import Profile
    from vidclue.profile.models import Role

# The module that has `load_<role>(profile, sessions)`. It is imported on first use, with the libraries behind it.
_MODULES: dict[Role, str] = {
    "image_text": "image_text",
    "text": "text",
    "reranker": "reranker",
    "reader": "reader",
    "tagger": "tagger",
    "llm": "language",
    "vlm": "language",
    "speech": "speech",
    "vad": "vad",
    "ocr": "ocr",
}


class Engines:
    """Thread-safe. Each engine takes `workers` callers at once, who share the cores equally."""

    def __init__(self, profile: Profile, workers: int = 1) -> None:
        self.profile = profile
        self.sessions = Sessions(profile.runtime, workers)
        self._engines = {role: Lazy(partial(self._load, role)) for role in _MODULES}

    @property
    def image_text(self) -> ImageTextEncoder:
        return cast("ImageTextEncoder", self._engines["image_text"]())

    @property
    def text(self) -> TextEncoder:
        return cast("TextEncoder", self._engines["text"]())

    @property
    def reranker(self) -> Reranker:
        return cast("Reranker", self._engines["reranker"]())

    @property
    def reader(self) -> Reader:
        return cast("Reader", self._engines["reader"]())

    @property
    def tagger(self) -> Tagger:
        return cast("Tagger", self._engines["tagger"]())

    @property
    def llm(self) -> LanguageModel:
        return cast("LanguageModel", self._engines["llm"]())

    @property
    def vlm(self) -> LanguageModel:
        return cast("LanguageModel", self._engines["vlm"]())

    @property
    def speech(self) -> SpeechRecognizer:
        return cast("SpeechRecognizer", self._engines["speech"]())

    @property
    def vad(self) -> VoiceDetector:
        return cast("VoiceDetector", self._engines["vad"]())

    @property
    def ocr(self) -> Ocr:
        return cast("Ocr", self._engines["ocr"]())

    def release(self, *roles: Role) -> None:
        """Free the memory of engines that nothing is using. They load again when next needed."""
        for role in roles:
            if close := getattr(self._engines[role].release(), "close", None):
                close()

    def close(self) -> None:
        self.release(*self._engines)

    def _load(self, role: Role) -> object:
        module = import_module(f"vidclue.engines.{_MODULES[role]}")
        return getattr(module, f"load_{role}")(self.profile, self.sessions)
