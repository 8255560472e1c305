"""Changing the models folder so that a model is either all there or not there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from vidclue.catalog.card import CARD
from vidclue.catalog.model import model_folder
from vidclue.errors import ModelError
from vidclue.folders import models_folder


@contextmanager
def workspace(name: str) -> Iterator[Path]:
    """An empty folder on the models' own disk, held by one process at a time, and removed afterwards."""
    folder = models_folder() / ".work" / name
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{name}.lock")):
            shutil.rmtree(folder, ignore_errors=True)  # Left by a run that was killed.
            folder.mkdir()
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"{error.filename or models_folder()}: {error.strerror or error}. "
            "Check the space and permissions there, or set VIDCLUE_MODELS to another folder."
        ) from error


def require_replaceable(name: str) -> None:
    """Refuse to put a model over something of the user's own, such as a checkpoint kept in the models folder."""
    target = model_folder(name)
    if target.exists() and not (target / CARD).exists() and (target.is_file() or any(target.iterdir())):
        raise ModelError(f"{target}: this is in the way of the model {name}, and is not one. Move or delete it.")


def put_in_place(staged: Path, name: str) -> None:
    """Make a folder in a workspace the model of that name. The model that it replaces goes with the workspace."""
    target = model_folder(name)
    if target.exists():
        target.rename(staged.with_name(f".replaced-{name}"))
    staged.rename(target)


def remove_model(name: str) -> None:
    target, download = model_folder(name), download_folder(name)
    # A folder without a card is not ours to delete: VIDCLUE_MODELS may hold the user's own files too.
    installed = (target / CARD).exists()
    if not installed and not download.exists():
        raise ModelError(f"The model {name} is not in {models_folder()}. `vidclue models list` shows those that are.")
    with workspace(name) as work:
        shutil.rmtree(download, ignore_errors=True)
        if installed:
            target.rename(work / name)


def download_folder(name: str) -> Path:
    """Where a model's checkpoint waits until it is exported. Unlike a workspace, it outlasts an interruption."""
    return models_folder() / ".downloads" / name
