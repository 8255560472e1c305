"""One small interface over onnxruntime and OpenVINO, so that each model's logic is written once."""

import logging
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

from vidclue.catalog import Model
from vidclue.engines.crew import Crew
from vidclue.engines.devices import accelerators, backend_of, installed_backends
from vidclue.engines.hardware import usable_cores
from vidclue.errors import ModelError
from vidclue.profile.runtime import Device, OnnxBackend, Precision, RuntimeSettings
from vidclue.profile.tuning import Choice, Tuning, load_tuning

_LOG = logging.getLogger("vidclue.engines")

Inputs: TypeAlias = Mapping[str, NDArray[Any]]
Outputs: TypeAlias = list[NDArray[Any]]


class Request(Protocol):
    """One caller's own hold on a session, for a loop of calls such as a decoder's."""

    def run(self, inputs: Inputs) -> Outputs:
        """Inputs that are left out keep their last value. Nothing is copied: outputs last until the next call."""


class Session(Protocol):
    """A loaded graph. Any number of threads may call it."""

    def run(self, inputs: Inputs) -> Outputs:
        """The graph's outputs, in order."""

    def request(self) -> AbstractContextManager[Request]: ...


@dataclass(frozen=True, slots=True)
class Placement:
    """Where and how one graph runs."""

    device: Device
    precision: Precision
    workers: int
    threads: int
    """For all workers together."""
    cached: bool
    """Whether its compiled form is worth keeping on disk."""


class Sessions:
    """Opens graphs for `workers` concurrent callers, who share the cores equally."""

    def __init__(self, settings: RuntimeSettings, workers: int = 1, tuning: Tuning | None = None) -> None:
        self.settings = settings
        self.workers = workers
        self.crew = Crew(workers)
        self.threads = settings.threads or usable_cores()
        self._tuning = load_tuning() if tuning is None else tuning

    @property
    def threads_per_worker(self) -> int:
        return max(1, self.threads // self.workers)

    def choose(self, model: Model, prefer: OnnxBackend | None = None) -> Choice:
        """How to run a model: as the profile says, else as tuned, else on an accelerator, else as its manifest says."""
        settings = self.settings
        usable = self._usable_backends(model)
        if settings.device not in ("auto", "cpu"):
            if (backend := backend_of(settings.device)) not in usable:
                raise ModelError(
                    f"{model.name} cannot use {settings.device} without {backend}. Set runtime.device=auto."
                )
            return Choice(backend=backend, device=settings.device)
        if prefer and prefer in usable:
            return Choice(backend=prefer, device="cpu")
        tuned = self._tuning.winners.get(model.card.fingerprint)
        if tuned and tuned.backend in usable and settings.device in ("auto", tuned.device):
            return tuned
        if settings.device == "auto":
            # onnxruntime's come first: a discrete GPU outruns Intel's built-in one.
            for backend in sorted(usable):
                if backend in ("onnxruntime", usable[0]) and (found := accelerators(backend)):
                    return Choice(backend=backend, device=found[0])
        return Choice(backend=usable[0], device="cpu")

    def open(
        self,
        model: Model,
        file: str,
        *,
        prefer: OnnxBackend | None = None,
        precision: Precision = "auto",
    ) -> Session:
        """Load an ONNX file of the model.

        `prefer` keeps a graph of small, quick calls on that backend and the processor, unless the profile says not.
        `precision` is the graph's own need, such as "f32" for one that rounding breaks, and outranks the profile's.
        """
        choice = self.choose(model, prefer)
        precision = next((p for p in (precision, self.settings.precision) if p != "auto"), choice.precision)
        placement = Placement(
            choice.device, precision, self.workers, self.threads, cached=prefer in (None, choice.backend)
        )
        try:
            return _load(choice.backend, model, file, placement)
        except ModelError as error:
            if choice.device in ("cpu", self.settings.device):
                raise
            # Nobody asked for this device, and a backend may list one that has no driver or lacks an operator.
            _LOG.warning("%s runs on the processor. %s", model.name, error)
            return _load(self._usable_backends(model)[0], model, file, replace(placement, device="cpu"))

    def _usable_backends(self, model: Model) -> list[OnnxBackend]:
        """Those that the profile allows and that the model passed its check on, best first."""
        passed = model.card.measurements or model.manifest.backends
        usable = [
            backend
            for backend in installed_backends()
            if backend in passed and self.settings.backend in ("auto", backend)
        ]
        if not usable:
            raise ModelError(f"{model.name} cannot run on {self.settings.backend} here. Set runtime.backend=auto.")
        return sorted(usable, key=model.manifest.backends.index)


def _load(backend: OnnxBackend, model: Model, file: str, placement: Placement) -> Session:
    if model.has(f"{file}.data"):
        model.path(f"{file}.data")
    path = model.path(file)
    try:
        if backend == "openvino":
            from vidclue.engines.session_openvino import OpenVinoSession

            return OpenVinoSession(path, placement)
        from vidclue.engines.session_onnxruntime import OnnxRuntimeSession

        return OnnxRuntimeSession(path, placement)
    except (ModelError, MemoryError):
        raise
    except Exception as error:  # onnxruntime's errors share no narrower base.
        reason = str(error).strip().rpartition("\n")[2]
        raise ModelError(
            f"{path}: {backend} cannot load this on {placement.device} ({reason}). "
            "Set another runtime.backend or runtime.device, or run `vidclue doctor`."
        ) from error
