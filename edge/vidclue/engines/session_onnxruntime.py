"""Sessions on onnxruntime."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from vidclue.catalog import Model
from vidclue.engines.session import Inputs, Outputs, Placement, Request

onnxruntime.disable_telemetry_events()


class OnnxRuntimeSession:
    backend = "onnxruntime"

    def __init__(self, model: Model, file: str, placement: Placement) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Each caller's own thread computes too, beside a pool that they all share.
        options.intra_op_num_threads = max(1, placement.threads - placement.workers + 1)
        # Idle threads that spin would take the cores from whichever model runs next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(model.path(file), options, providers=["CPUExecutionProvider"])

    def run(self, inputs: Inputs) -> Outputs:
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

    def reset(self) -> None:
        """ONNX graphs hold no state."""
