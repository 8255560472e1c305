"""The state of a model on this machine."""

from dataclasses import dataclass
from typing import Literal

from vidclue.catalog.manifest import Manifest, known_manifests
from vidclue.catalog.model import Model, find_model, installed_names, remedy
from vidclue.errors import ModelError
from vidclue.profile.models import Role


@dataclass(frozen=True, slots=True)
class Health:
    name: str
    state: Literal["installed", "outdated", "damaged", "absent"]
    """An outdated model works, but its manifest has changed since it was exported."""
    manifest: Manifest | None
    model: Model | None = None
    fault: str = ""
    """Why it cannot be used, and what mends that."""


def examine(name: str, role: Role | None = None, *, thorough: bool = False) -> Health:
    known = known_manifests().get(name)
    try:
        model = find_model(name, role)
    except ModelError as error:
        return Health(name, "damaged" if name in installed_names() else "absent", known, fault=str(error))
    if damaged := model.damaged_files(thorough=thorough):
        fault = f"{model.folder / damaged[0]} is missing or damaged. {remedy(name)}"
        return Health(name, "damaged", model.manifest, model, fault)
    outdated = known and not known.makes_same_model(model.manifest)
    return Health(name, "outdated" if outdated else "installed", model.manifest, model)
