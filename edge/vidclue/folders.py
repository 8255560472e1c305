"""Where vidclue's own files are: those that ship with it, and the user's models."""

import os
from pathlib import Path
from typing import Literal

import platformdirs


def shipped_folder(name: Literal["configs", "models", "samples"]) -> Path:
    """A top-level folder of the project: inside the package in a wheel, and in place in a checkout."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "shipped"
    return (in_wheel if in_wheel.is_dir() else package.parents[1]) / name


def models_folder() -> Path:
    chosen = os.environ.get("VIDCLUE_MODELS")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("vidclue", appauthor=False) / "models"
