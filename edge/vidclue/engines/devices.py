"""Which devices each backend can use on this machine."""

import functools
from importlib.util import find_spec
from typing import get_args

from vidclue.errors import ModelError
from vidclue.profile.runtime import Device, OnnxBackend

PROVIDERS: dict[Device, str] = {
    "cuda": "CUDAExecutionProvider",
    "directml": "DmlExecutionProvider",
    "coreml": "CoreMLExecutionProvider",
}
INTEL_DEVICES: dict[Device, str] = {"intel-gpu": "GPU", "intel-npu": "NPU"}

_NEEDS: dict[Device, str] = {
    "cuda": "an NVIDIA GPU, and onnxruntime-gpu in place of onnxruntime",
    "directml": "Windows, and onnxruntime-directml in place of onnxruntime",
    "coreml": "a Mac",
    "intel-gpu": "an Intel GPU and its compute driver",
    "intel-npu": "an Intel NPU and its driver",
}


def installed_backends() -> list[OnnxBackend]:
    return [backend for backend in get_args(OnnxBackend) if find_spec(backend)]


@functools.cache
def accelerators(backend: str) -> tuple[Device, ...]:
    """The backend's devices other than the processor, best first."""
    if backend not in installed_backends():
        return ()
    if backend == "openvino":
        from vidclue.engines.session_openvino import intel_devices

        return intel_devices()
    from vidclue.engines.session_onnxruntime import provider_devices

    return provider_devices()


def backend_of(device: Device) -> OnnxBackend:
    """The backend that drives an accelerator, which has to be there."""
    backend: OnnxBackend = "onnxruntime" if device in PROVIDERS else "openvino"
    if device not in accelerators(backend):
        raise missing_device(device)
    return backend


def missing_device(device: Device) -> ModelError:
    return ModelError(f"The device {device} is not available: it needs {_NEEDS[device]}. Or set runtime.device=auto.")
