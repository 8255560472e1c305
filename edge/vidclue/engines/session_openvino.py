"""Sessions on OpenVINO."""

import functools
import queue
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import openvino
import platformdirs

from vidclue.engines.devices import INTEL_DEVICES
from vidclue.engines.session import Inputs, Outputs, Placement, Request
from vidclue.profile.runtime import Device

_GROUP = 128
"""How many activations share a scale when they are rounded to 8 bits. OpenVINO's own 32 is a fifth slower."""


@functools.cache
def core() -> openvino.Core:
    return openvino.Core()


def intel_devices() -> tuple[Device, ...]:
    # OpenVINO also lists other makers' GPUs, which it reaches through OpenCL and does not support.
    names = [name for name in core().available_devices if "Intel" in core().get_property(name, "FULL_DEVICE_NAME")]
    return tuple(device for device, kind in INTEL_DEVICES.items() if any(name.startswith(kind) for name in names))


def has_bf16() -> bool:
    return "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _processor_properties(placement: Placement) -> dict[str, str]:
    # Never f16, which OpenVINO would pick on Arm: transformers have activations whose squares overflow it.
    floats = "bf16" if placement.precision != "f32" and has_bf16() else "f32"
    return {
        "NUM_STREAMS": str(placement.workers),
        "INFERENCE_NUM_THREADS": str(max(placement.threads, placement.workers)),
        "ENABLE_CPU_PINNING": "NO",
        "INFERENCE_PRECISION_HINT": floats,
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": str(_GROUP if placement.precision in ("auto", "int8") else 0),
    }


def _accelerator_properties(placement: Placement) -> dict[str, str]:
    # Compiling takes these devices many seconds. On the processor it takes a few tenths, and a cache saves little.
    properties = {"CACHE_DIR": str(platformdirs.user_cache_path("vidclue", appauthor=False) / "compiled")}
    return properties | ({"INFERENCE_PRECISION_HINT": "f32"} if placement.precision == "f32" else {})


class OpenVinoSession:
    backend = "openvino"

    def __init__(self, path: Path, placement: Placement) -> None:
        graph = core().read_model(path)
        if placement.shapes:
            graph.reshape({name: list(shape) for name, shape in placement.shapes.items()})
        properties = (_processor_properties if placement.device == "cpu" else _accelerator_properties)(placement)
        device = INTEL_DEVICES.get(placement.device, "CPU")
        self._compiled = core().compile_model(graph, device, properties | dict(placement.openvino))
        self._idle: queue.SimpleQueue[_Request] = queue.SimpleQueue()

    def run(self, inputs: Inputs) -> Outputs:
        with self.request() as request:
            return [output.copy() for output in request.run(inputs)]

    @contextmanager
    def request(self) -> Iterator[Request]:
        try:
            request = self._idle.get_nowait()
        except queue.Empty:
            request = _Request(self._compiled.create_infer_request())
        try:
            yield request
        finally:
            self._idle.put(request)


class _Request:
    def __init__(self, request: openvino.InferRequest) -> None:
        self._request = request
        self._inputs: dict[str, object] = {}

    def run(self, inputs: Inputs) -> Outputs:
        self._inputs.update(inputs)  # OpenVINO reads these arrays in place, so they have to stay alive.
        return list(self._request.infer(dict(inputs), share_inputs=True, share_outputs=True).to_tuple())

    def reset(self) -> None:
        self._request.reset_state()
