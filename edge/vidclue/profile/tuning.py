"""What `vidclue tune` found on this machine. It is kept beside the models, and ignored on any other kind of machine."""

import hashlib
import os
import platform
import re
from pathlib import Path

from pydantic import Field, ValidationError

from vidclue.errors import ProfileError
from vidclue.folders import models_folder
from vidclue.profile.method import Costs
from vidclue.profile.models import ModelSettings
from vidclue.profile.runtime import Device, OnnxBackend, Precision
from vidclue.profile.section import Section


class Choice(Section):
    """One way to run an ONNX model."""

    backend: OnnxBackend
    device: Device
    precision: Precision = "auto"


class Tuning(Section):
    winners: dict[str, Choice] = Field(default_factory=dict)
    """By the fingerprint of a model's files, so that a new export does not inherit one."""
    costs: dict[str, Costs] = Field(default_factory=dict)
    """By `costs_key`."""


def costs_key(models: ModelSettings) -> str:
    return " ".join((models.image_text, models.text, models.reranker, models.reader, models.llm, models.vlm))


def processor_name() -> str:
    details = Path("/proc/cpuinfo")
    if details.exists():
        with details.open() as lines:
            # Only the first core's entry: reading them all is slow on a large machine.
            if named := re.search(r"model name\s*: (.+)", lines.read(1024)):
                return named[1]
    return platform.processor() or platform.machine()


def tuning_path() -> Path:
    machine = hashlib.sha256(f"{processor_name()} {os.cpu_count()}".encode()).hexdigest()[:8]
    return models_folder() / f"tuning-{machine}.json"


def load_tuning() -> Tuning:
    path = tuning_path()
    try:
        return Tuning.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Tuning()
    except (OSError, ValidationError):
        raise ProfileError(f"{path}: cannot read the tuned settings. Run `vidclue tune --reset`.") from None


def save_tuning(tuning: Tuning) -> None:
    path = tuning_path()
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_text(tuning.model_dump_json(indent=1), encoding="utf-8")
    partial.replace(path)
