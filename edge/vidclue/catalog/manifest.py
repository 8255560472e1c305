"""Manifests: where each known model comes from, and how it is exported."""

import tomllib
from pathlib import PureWindowsPath
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from vidclue.folders import shipped_folder
from vidclue.profile.models import Role

Backend = Literal["openvino", "onnxruntime", "llama.cpp", "whisper.cpp"]
Bits = Literal[4, 8, 16, 32]
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._+-]{0,127}$"
PlainName = Annotated[str, Field(pattern=NAME_PATTERN)]
"""The name of a model or of one of its files. It cannot lead out of its folder."""


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Manifest(Record):
    name: PlainName
    role: Role
    family: str = Field(pattern="^[a-z_]+$")
    """The recipe that exports it."""
    source: str
    """A hub id, a folder's absolute path, or `package:NAME` for files that come with a Python package."""
    revision: str = "main"
    files: tuple[str, ...] = ("*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors")
    """Patterns for the source's files that the recipe needs."""
    download_mb: int = 0
    licence: str
    """An SPDX identifier."""
    bits: Bits
    backends: tuple[Backend, ...] = ("openvino", "onnxruntime")
    """Those that may run it, best first. An export has to pass on each."""
    floors: dict[str, float] = {}
    """The least agreement with the original, by metric."""
    ceilings: dict[str, float] = {}
    """The same for error rates."""
    options: dict[str, JsonValue] = {}
    """The recipe's own settings."""

    def makes_same_model(self, other: "Manifest") -> bool:
        incidental = {"files", "download_mb"}
        return self.model_dump(exclude=incidental) == other.model_dump(exclude=incidental)

    @property
    def package(self) -> str | None:
        return self.source.removeprefix("package:") if self.source.startswith("package:") else None

    @property
    def on_hub(self) -> bool:
        # A Windows path is anchored by either kind of slash, so this holds for a card from any system.
        return not self.package and not PureWindowsPath(self.source).anchor


def known_manifests() -> dict[str, Manifest]:
    paths = sorted(shipped_folder("models").glob("*.toml"))
    return {path.stem: Manifest(name=path.stem, **tomllib.loads(path.read_text(encoding="utf-8"))) for path in paths}
