"""From a checkpoint to an installed model: convert, check on each backend, then put in place."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from vidclue.catalog import Backend, Card, Manifest, Measurement, Model, find_model
from vidclue.catalog.card import CARD, Checksum
from vidclue.catalog.staging import put_in_place, workspace
from vidclue.errors import ModelError
from vidclue.profile.runtime import RuntimeSettings
from vidclue_export.job import Job
from vidclue_export.parity import measure, shortfalls
from vidclue_export.sources import checkpoint


def is_exported(manifest: Manifest) -> bool:
    """Whether the model is installed, whole, and made from this very manifest."""
    try:
        model = find_model(manifest.name)
    except ModelError:
        return False
    return model.manifest == manifest and not model.damaged_files()


def export_model(manifest: Manifest, step: Callable[[str], None], *, force: bool = False) -> Model:
    """Export a model, unless that is done already. If anything fails, what was installed before stays."""
    with workspace(manifest.name) as work:
        if force or not is_exported(manifest):
            folder, scratch = work / "model", work / "scratch"
            folder.mkdir()
            scratch.mkdir()
            with checkpoint(manifest) as source:
                step("loading the checkpoint")
                recipe = import_module(f"vidclue_export.recipes.{manifest.family}")
                recipe.convert(Job(manifest, source, folder, scratch, step))
                card = Card(manifest=manifest, files=_sealed_checksums(folder))
                card = card.model_copy(update={"measurements": _check(Model(folder, card), step)})
                (folder / CARD).write_text(card.model_dump_json(indent=1), encoding="utf-8")
                put_in_place(folder, manifest.name)
    return find_model(manifest.name)


def _sealed_checksums(folder: Path) -> dict[str, Checksum]:
    checksums = {path.name: Checksum.of(path) for path in sorted(folder.iterdir())}
    for file, checksum in checksums.items():
        checksum.seal(folder / file)
    return checksums


def _check(model: Model, step: Callable[[str], None]) -> dict[Backend, tuple[Measurement, ...]]:
    results = {}
    for backend in model.manifest.backends:
        if backend == "openvino" and not find_spec("openvino"):
            continue  # Not built for every platform. A backend without measurements is never chosen.
        step(f"comparing with the original on {backend}")
        settings = RuntimeSettings(backend=backend if backend in ("openvino", "onnxruntime") else "auto", device="cpu")
        results[backend] = measure(model, settings)
        if faults := shortfalls(model.manifest, results[backend]):
            raise ModelError(
                f"{model.name} was not installed: on {backend} it strays from the original ({'; '.join(faults)}). "
                "Export it with more bits."
            )
    return results
