"""Which models exist, where they are, and whether they are whole."""

from vidclue.catalog.card import Card, Measurement
from vidclue.catalog.manifest import Backend, Bits, Manifest, known_manifests
from vidclue.catalog.model import Model, find_model, installed_names

__all__ = [
    "Backend",
    "Bits",
    "Card",
    "Manifest",
    "Measurement",
    "Model",
    "find_model",
    "installed_names",
    "known_manifests",
]
