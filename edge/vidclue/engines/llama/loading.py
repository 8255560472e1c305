"""Putting a decoder and its vision tower together."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from vidclue.catalog import Model
from vidclue.engines.llama import runtime
from vidclue.engines.llama.decoder import Decoder
from vidclue.engines.llama.model import Eye, LlamaModel
from vidclue.engines.session import Sessions
from vidclue.profile.language import LanguageSettings

DECODER = "decoder.gguf"
MMPROJ = "mmproj.gguf"


def open_exported(model: Model, settings: LanguageSettings, sessions: Sessions) -> LlamaModel:
    if model.manifest.role == "vlm" and not model.has(MMPROJ):
        from vidclue.engines.llama.tile import TileEye

        return _open(model.path(DECODER), partial(TileEye, model, sessions), settings, sessions)
    return open_files(model.path(DECODER), model.path(MMPROJ) if model.has(MMPROJ) else None, settings, sessions)


def open_files(path: Path, mmproj: Path | None, settings: LanguageSettings, sessions: Sessions) -> LlamaModel:
    if mmproj is None:
        return _open(path, None, settings, sessions)
    from vidclue.engines.llama.mmproj import MmprojEye

    return _open(path, partial(MmprojEye, mmproj), settings, sessions)


def _open(
    path: Path, make_eye: Callable[[Decoder], Eye] | None, settings: LanguageSettings, sessions: Sessions
) -> LlamaModel:
    layers = runtime.gpu_layers(settings, sessions.settings.device)
    with ExitStack() as on_failure:
        decoder = Decoder(path, settings.context, sessions.threads_per_worker, layers)
        on_failure.callback(decoder.close)
        model = LlamaModel(decoder, make_eye)
        on_failure.pop_all()
    return model
