"""One small interface over onnxruntime and OpenVINO, so that each model's logic is written once."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

from vidclue.catalog import Backend, Model
from vidclue.engines.hardware import usable_cores
from vidclue.errors import ModelError
from vidclue.profile.runtime import Precision, RuntimeSettings

Inputs: TypeAlias = Mapping[str, NDArray[Any]]
Outputs: TypeAlias = list[NDArray[Any]]


class Request(Protocol):
    """One caller's own hold on a session, for a loop of calls such as a decoder's."""

    def run(self, inputs: Inputs) -> Outputs:
        """Inputs that are left out keep their last value. Nothing is copied: outputs last until the next call."""

    def reset(self) -> None:
        """Clear the state of a stateful OpenVINO graph."""


class Session(Protocol):
    """A loaded graph. Any number of threads may call it."""

    backend: str

    def run(self, inputs: Inputs) -> Outputs:
        """The graph's outputs, in order."""

    def request(self) -> AbstractContextManager[Request]: ...


@dataclass(frozen=True, slots=True)
class Placement:
    """Where and how one graph runs."""

    device: str
    precision: Precision
    workers: int
    threads: int
    """For all workers together."""
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    openvino: Mapping[str, str] = field(default_factory=dict)


class Sessions:
    """Opens graphs for `workers` concurrent callers, who share the cores equally."""

    def __init__(self, settings: RuntimeSettings, workers: int = 1) -> None:
        self.settings = settings
        self.workers = workers
        self.threads = settings.threads or usable_cores()

    @property
    def threads_per_worker(self) -> int:
        return max(1, self.threads // self.workers)

    def backend(self, model: Model, prefer: Backend | None = None) -> str:
        """The backend that `open` uses for this model: "openvino" or "onnxruntime"."""
        wanted = self.settings.backend
        for backend in sorted(model.manifest.backends, key=lambda backend: backend != prefer):
            if wanted in ("auto", backend) and find_spec(backend):
                return backend
        raise ModelError(f"{model.name} cannot run on {wanted} here. Set runtime.backend=auto.")

    def open(
        self,
        model: Model,
        file: str,
        *,
        prefer: Backend | None = None,
        precision: Precision = "auto",
        shapes: Mapping[str, tuple[int, ...]] | None = None,
        openvino: Mapping[str, str] | None = None,
    ) -> Session:
        """Load an ONNX file of the model. OpenVINO takes the IR of the same stem instead, if the model has one.

        `precision` is the graph's own need, such as "f32" for one that rounding breaks, and outranks the profile's.
        `shapes` fixes the shapes of inputs, and `openvino` adds properties: both only tune OpenVINO.
        """
        placement = Placement(
            device="cpu",
            precision=self.settings.precision if precision == "auto" else precision,
            workers=self.workers,
            threads=self.threads,
            shapes=shapes or {},
            openvino=openvino or {},
        )
        if self.backend(model, prefer) == "openvino":
            from vidclue.engines.session_openvino import OpenVinoSession

            return OpenVinoSession(model, file, placement)
        from vidclue.engines.session_onnxruntime import OnnxRuntimeSession

        return OnnxRuntimeSession(model, file, placement)
