"""From a torch module to an ONNX graph."""

import io
import warnings
from collections.abc import Mapping, Sequence

import onnx
import torch


def trace(
    module: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    dynamic_axes: Mapping[str, Mapping[int, str]],
) -> onnx.ModelProto:
    """Record `module(*inputs.values())` as a graph of under 2 GB, with float32 weights."""
    buffer = io.BytesIO()
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        # The tracing exporter is several times quicker than the dynamo one, and these graphs have no branches.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=dynamic_axes,
            opset_version=20,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())
