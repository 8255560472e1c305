"""Sessions on OpenVINO."""

import functools
import queue
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import openvino

from vidclue.catalog import Model
from vidclue.engines.session import Inputs, Outputs, Placement, Request


@functools.cache
def core() -> openvino.Core:
    return openvino.Core()


class OpenVinoSession:
    backend = "openvino"

    def __init__(self, model: Model, file: str, placement: Placement) -> None:
        stem = Path(file).stem
        if model.has(f"{stem}.xml"):
            model.path(f"{stem}.bin")
            file = f"{stem}.xml"
        graph = core().read_model(model.path(file))
        if placement.shapes:
            graph.reshape({name: list(shape) for name, shape in placement.shapes.items()})
        properties = {
            "NUM_STREAMS": str(placement.workers),
            "INFERENCE_NUM_THREADS": str(max(placement.threads, placement.workers)),
            "ENABLE_CPU_PINNING": "NO",
        }
        if placement.precision in ("f32", "bf16"):
            properties |= {"INFERENCE_PRECISION_HINT": placement.precision, "DYNAMIC_QUANTIZATION_GROUP_SIZE": "0"}
        if placement.precision == "int8":
            properties |= {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": "32"}
        self._compiled = core().compile_model(graph, "CPU", properties | dict(placement.openvino))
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
