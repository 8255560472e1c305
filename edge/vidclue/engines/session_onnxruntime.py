"""Sessions on onnxruntime."""

import threading
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from vidclue.engines.devices import PROVIDERS, missing_device
from vidclue.engines.session import Inputs, Outputs, Placement, Request
from vidclue.profile.runtime import Device

onnxruntime.disable_telemetry_events()

# CoreML compiles a graph again for each new shape, so graphs without fixed shapes stay on the processor.
_PROVIDER_OPTIONS = {"coreml": {"ModelFormat": "MLProgram", "RequireStaticInputShapes": "1"}}


def provider_devices() -> tuple[Device, ...]:
    available = onnxruntime.get_available_providers()
    return tuple(device for device, provider in PROVIDERS.items() if provider in available)


class OnnxRuntimeSession:
    def __init__(self, path: Path, placement: Placement) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Each caller's own thread computes too, beside a pool that they all share.
        options.intra_op_num_threads = max(1, placement.threads - placement.workers + 1)
        # Idle threads that spin would take the cores from whichever model runs next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        direct_ml = placement.device == "directml"  # It takes no memory patterns, and one call at a time.
        options.enable_mem_pattern = not direct_ml
        self._turn = threading.Lock() if direct_ml else nullcontext()
        if placement.device == "cuda":
            onnxruntime.preload_dlls()
        provider = PROVIDERS.get(placement.device, "CPUExecutionProvider")
        providers = [(provider, _PROVIDER_OPTIONS.get(placement.device, {}))]
        self._session = onnxruntime.InferenceSession(path, options, providers, enable_fallback=False)
        # When a provider fails to start, onnxruntime carries on without it.
        if provider not in self._session.get_providers():
            raise missing_device(placement.device)

    def run(self, inputs: Inputs) -> Outputs:
        with self._turn:
            return list(self._session.run(None, dict(inputs)))

    def request(self) -> AbstractContextManager[Request]:
        return nullcontext(_Request(self))


class _Request:
    def __init__(self, session: OnnxRuntimeSession) -> None:
        self._session = session
        self._inputs: dict[str, NDArray[Any]] = {}

    def run(self, inputs: Inputs) -> Outputs:
        self._inputs.update(inputs)
        return self._session.run(self._inputs)
