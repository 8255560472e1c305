"""llama.cpp's process-wide state: its kernels, its log and its devices."""

import functools
import logging
import os
from collections import deque
from pathlib import Path

import llama_cpp
from llama_cpp import _ggml

from vidclue.errors import ModelError
from vidclue.profile.language import LanguageSettings
from vidclue.profile.runtime import Device

_LOG = logging.getLogger("vidclue.llama")
_ERROR = 4
_ALL_LAYERS = -1
_errors: deque[str] = deque(maxlen=8)


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def record(level: int, message: bytes, _: object) -> None:
    """Keeps llama.cpp off the terminal."""
    text = message.decode(errors="replace").strip()
    _LOG.debug("%s", text)
    if level == _ERROR:
        _errors.append(text)


@functools.cache
def start() -> None:
    llama_cpp.llama_log_set(record, None)
    # Wheels hold ggml twice, so it is reached through llama, which picks the copy in use. Windows has one, and cannot.
    ggml = _ggml.libggml if os.name == "nt" else llama_cpp.llama_cpp._lib
    if not ggml.ggml_backend_reg_count():
        # A portable build has its kernels in files of their own. Untold, it would look in the working directory.
        ggml.ggml_backend_load_all_from_path(bytes(_ggml.libggml_base_path))
    llama_cpp.llama_backend_init()


def failure(path: Path, what: str, remedy: str) -> ModelError:
    """An error with llama.cpp's own reason, which is the first that it logged."""
    reason = f" ({' '.join(_errors[0].split())})" if _errors else ""
    _errors.clear()
    return ModelError(f"{path}: llama.cpp cannot {what}{reason}. {remedy}")


def gpu_layers(settings: LanguageSettings, device: Device) -> int:
    start()
    wanted = settings.gpu_layers
    if wanted == 0 or (wanted == "auto" and device == "cpu"):
        return 0
    if llama_cpp.llama_supports_gpu_offload():
        return _ALL_LAYERS if wanted == "auto" else wanted
    if wanted == "auto" and device != "cuda":
        return 0
    raise ModelError(
        "llama.cpp finds no GPU for the language models. Install llama-cpp-python built for your GPU "
        "(see docs/install.md), or set language.gpu_layers=0 to run them on the processor."
    )
