"""Sessions on OpenVINO."""

import functools
import mmap
import os
import queue
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import numpy as np
import openvino
from openvino.passes import ConstantFolding, Manager

from vidclue.engines.compiled import map_compiled
from vidclue.engines.devices import INTEL_DEVICES
from vidclue.engines.lazy import Lazy
from vidclue.engines.session import Inputs, Outputs, Placement, Request
from vidclue.profile.runtime import Device

_GROUP = 128
"""How many activations share a scale when they are rounded to 8 bits. OpenVINO's own 32 is a fifth slower."""
_ISA_CAP = "OV_CPU_MAX_ISA"


@Lazy
def core() -> openvino.Core:
    # With only oneDNN's instruction set capped, OpenVINO would ask it for kernels that it then refuses.
    if cap := os.environ.get("ONEDNN_MAX_CPU_ISA"):
        os.environ.setdefault(_ISA_CAP, cap)
    return openvino.Core()


def intel_devices() -> tuple[Device, ...]:
    # OpenVINO also lists other makers' GPUs, which it reaches through OpenCL and does not support.
    names = [name for name in core().available_devices if "Intel" in core().get_property(name, "FULL_DEVICE_NAME")]
    return tuple(device for device, kind in INTEL_DEVICES.items() if any(name.startswith(kind) for name in names))


def has_bf16() -> bool:
    return "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _arithmetic(placement: Placement) -> dict[str, str]:
    if placement.device != "cpu":
        return {"INFERENCE_PRECISION_HINT": "f32"} if placement.precision == "f32" else {}
    # Never f16, which OpenVINO would pick on Arm: transformers have activations whose squares overflow it.
    return {
        "INFERENCE_PRECISION_HINT": "bf16" if placement.precision != "f32" and has_bf16() else "f32",
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": str(_GROUP if placement.precision in ("auto", "int8") else 0),
    }


def _threading(placement: Placement) -> dict[str, str]:
    if placement.device != "cpu":
        return {}
    threads = max(placement.threads, placement.workers)
    return {"NUM_STREAMS": str(placement.workers), "INFERENCE_NUM_THREADS": str(threads), "ENABLE_CPU_PINNING": "NO"}


def _compile(path: Path, device: str, properties: dict[str, str]) -> openvino.CompiledModel:
    graph = core().read_model(path)
    # In 2026.5, a convolution's weights that are still to be computed become garbage when streams share them.
    # The nodes are the graph's own, so folding them here folds them there. Matrices stay in their few bits.
    kernels = [node.input_value(1) for node in graph.get_ops() if "Convolution" in node.get_type_name()]
    folding = Manager()
    folding.register_pass(ConstantFolding())
    folding.run_passes(openvino.Model(kernels, graph.get_parameters()))
    return core().compile_model(graph, device, properties)


class OpenVinoSession:
    def __init__(self, path: Path, placement: Placement) -> None:
        device, arithmetic = INTEL_DEVICES.get(placement.device, "CPU"), _arithmetic(placement)
        properties = arithmetic | _threading(placement)
        compile_graph = functools.partial(_compile, path, device, properties)
        self._stored = None
        if placement.cached:
            hardware = [core().get_property(device, key) for key in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
            conditions = (
                f"{version('vidclue')} {openvino.__version__} {hardware} {os.environ.get(_ISA_CAP)} {arithmetic}"
            )
            self._stored = map_compiled(path, conditions, lambda: compile_graph().export_model().getbuffer())
        if self._stored is None:
            self._compiled = compile_graph()
        else:
            # OpenVINO reads the mapping in place, for as long as the model lives.
            self._blob = openvino.Tensor(np.frombuffer(self._stored, np.uint8), shared_memory=True)
            self._compiled = core().import_model(self._blob, device, properties)
        self._idle: queue.SimpleQueue[_Request] = queue.SimpleQueue()

    def run(self, inputs: Inputs) -> Outputs:
        with self.request() as request:
            return [output.copy() for output in request.run(inputs)]

    @contextmanager
    def request(self) -> Iterator[Request]:
        try:
            request, first_use = self._idle.get_nowait(), False
        except queue.Empty:
            request, first_use = _Request(self._compiled.create_infer_request()), True
        try:
            yield request
        finally:
            self._idle.put(request)
        if first_use and self._stored is not None and hasattr(mmap, "MADV_DONTNEED"):
            # OpenVINO now has most weights in its own layout. Pages that it still reads come back from the file.
            self._stored.madvise(mmap.MADV_DONTNEED)


class _Request:
    def __init__(self, request: openvino.InferRequest) -> None:
        self._request = request
        self._inputs: dict[str, object] = {}

    def run(self, inputs: Inputs) -> Outputs:
        self._inputs.update(inputs)  # OpenVINO reads these arrays in place, so they have to stay alive.
        return list(self._request.infer(dict(inputs), share_inputs=True, share_outputs=True).to_tuple())
