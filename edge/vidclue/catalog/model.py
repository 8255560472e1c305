"""An exported model in its folder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from vidclue.catalog.card import CARD, Card
from vidclue.catalog.manifest import NAME_PATTERN, Manifest, known_manifests
from vidclue.errors import ModelError
from vidclue.folders import models_folder
from vidclue.profile import Profile
from vidclue.profile.models import Role

SETTINGS = "settings.json"


@dataclass(frozen=True, slots=True)
class Model:
    folder: Path
    card: Card

    @property
    def manifest(self) -> Manifest:
        return self.card.manifest

    @property
    def name(self) -> str:
        return self.manifest.name

    def has(self, file: str) -> bool:
        return file in self.card.files

    def path(self, file: str, *, thorough: bool = False) -> Path:
        """One of the model's files, checked for damage."""
        path = self.folder / file
        if not self.has(file) or not self.card.files[file].matches(path, thorough=thorough):
            raise ModelError(f"{path}: this model file is missing or damaged. {remedy(self.name)}")
        return path

    def settings(self) -> dict[str, Any]:
        """What the recipe wrote down for the engine."""
        settings: dict[str, Any] = json.loads(self.path(SETTINGS).read_bytes())
        return settings

    def damaged_files(self, *, thorough: bool = False) -> list[str]:
        files = self.card.files.items()
        return [file for file, checksum in files if not checksum.matches(self.folder / file, thorough=thorough)]


def model_folder(name: str) -> Path:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ModelError(f"{name!r} is not the name of a model. `vidclue models list` shows the names.")
    return models_folder() / name


def find_model(name: str, role: Role | None = None) -> Model:
    """The installed model of that name. Given a role, it has to be a model for that role."""
    card = model_folder(name) / CARD
    try:
        model = Model(card.parent, Card.model_validate_json(card.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        raise ModelError(f"The model {name} is not in {models_folder()}. {remedy(name)}") from None
    except OSError as error:
        raise ModelError(f"{card}: {error.strerror}. Check the folder's permissions.") from None
    except ValidationError:
        raise ModelError(f"{card}: this model file is damaged. {remedy(name)}") from None
    if role and model.manifest.role != role:
        raise ModelError(f"{name} cannot be models.{role}: its role is {model.manifest.role}. Choose another model.")
    return model


def is_installed(manifest: Manifest) -> bool:
    """Whether the model is there, whole, and made from this very manifest."""
    try:
        model = find_model(manifest.name)
    except ModelError:
        return False
    return model.manifest.makes_same_model(manifest) and not model.damaged_files(thorough=True)


def profile_models(profile: Profile) -> dict[Role, str]:
    """The models that a profile needs installed, by role: not those on a server or in the user's own files."""
    names = {role: getattr(profile.models, role) for role in get_args(Role)}
    return {role: name for role, name in names.items() if not profile.language.outside_catalog(role, name)}


def installed_names() -> list[str]:
    folders = (card.parent.name for card in models_folder().glob(f"*/{CARD}"))
    return sorted(name for name in folders if re.fullmatch(NAME_PATTERN, name))


def remedy(name: str) -> str:
    if name in known_manifests():
        return f"Run `vidclue models pull {name}`, or `vidclue models install BUNDLE` on a machine with no network."
    return f"Make it with `vidclue export SOURCE --name {name}`, or choose another from `vidclue models list`."
