"""From a checkpoint to an installed model: convert, check on each backend, then put in place."""

import gc
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from vidclue.catalog import Backend, Card, Manifest, Measurement, Model, find_model
from vidclue.catalog.card import CARD, Checksum
from vidclue.catalog.model import is_installed
from vidclue.catalog.staging import put_in_place, require_replaceable, workspace
from vidclue.engines.session import Sessions
from vidclue.errors import ModelError, VidclueError
from vidclue.profile.runtime import RuntimeSettings
from vidclue.profile.tuning import Tuning
from vidclue_export.job import Job
from vidclue_export.parity import measure, shortfalls
from vidclue_export.sources import checkpoint


def export_models(manifests: Sequence[Manifest], tell: Callable[[str], None]) -> None:
    for number, manifest in enumerate(manifests, 1):
        label = f"[{number}/{len(manifests)}] {manifest.name}"
        export_model(manifest, partial(_tell_step, tell, label))


def _tell_step(tell: Callable[[str], None], label: str, step: str) -> None:
    tell(f"{label}: {step}")


def export_model(manifest: Manifest, step: Callable[[str], None], *, force: bool = False) -> Model:
    """Export a model, unless that is done already. If anything fails, what was installed before stays."""
    require_replaceable(manifest.name)
    with workspace(manifest.name) as work:
        if force or not is_installed(manifest):
            folder, scratch = work / "model", work / "scratch"
            folder.mkdir()
            scratch.mkdir()
            with checkpoint(manifest, step) as source:
                _convert(Job(manifest, source, folder, scratch, step))
                card = Card(manifest=manifest, files=_sealed_checksums(folder))
                card = card.model_copy(update={"measurements": _check(Model(folder, card), step)})
                (folder / CARD).write_text(card.model_dump_json(indent=1), encoding="utf-8")
                put_in_place(folder, manifest.name)
    return find_model(manifest.name)


def _convert(job: Job) -> None:
    job.step("loading the checkpoint")
    recipe = import_module(f"vidclue_export.recipes.{job.manifest.family}")
    try:
        recipe.convert(job)
    except (VidclueError, MemoryError):
        raise
    except Exception as error:  # torch, transformers and safetensors each fail on a bad checkpoint in their own way.
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"{job.manifest.source}: cannot convert it ({type(error).__name__}: {reason}). "
            "Check that the checkpoint is whole, and that the disk has room."
        ) from error
    gc.collect()  # The original's weights should not stay in memory beside the next model's.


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
        results[backend] = measure(model, Sessions(settings, tuning=Tuning()))
        faults = shortfalls(model.manifest, results[backend])
        if backend == "openvino" and model.manifest.role != "vlm":
            # Indexing calls a model from several threads, for which OpenVINO lays its weights out another way.
            faults = faults or shortfalls(model.manifest, measure(model, Sessions(settings, 2, Tuning())))
        if faults:
            raise ModelError(
                f"{model.name} was not installed: on {backend} it strays from the original ({'; '.join(faults)}). "
                "Export it with more bits."
            )
    return results
