"""Comparing an exported model with its original."""

from collections.abc import Sequence
from importlib import import_module

from vidclue.catalog import Manifest, Measurement, Model
from vidclue.engines.session import Sessions


def measure(model: Model, sessions: Sessions) -> tuple[Measurement, ...]:
    check = import_module(f"vidclue_export.checks.{model.manifest.family}")
    return tuple(check.measure(model, sessions))


def shortfalls(manifest: Manifest, measurements: Sequence[Measurement]) -> list[str]:
    """A phrase for each way in which the measurements miss the manifest's bounds. A value of NaN misses any."""
    measured = {measurement.metric for measurement in measurements}
    found = [f"{metric} was not measured" for metric in manifest.floors | manifest.ceilings if metric not in measured]
    for measurement in measurements:
        label = f"{measurement.part} {measurement.metric} is {measurement.value:.4f}".strip()
        floor, ceiling = manifest.floors.get(measurement.metric), manifest.ceilings.get(measurement.metric)
        if floor is not None and not measurement.value >= floor:
            found.append(f"{label}, below the floor of {floor}")
        if ceiling is not None and not measurement.value <= ceiling:
            found.append(f"{label}, above the ceiling of {ceiling}")
    return found
