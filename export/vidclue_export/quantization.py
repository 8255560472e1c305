"""Shrinking the weights of an ONNX graph, with standard operators that every runtime reads."""

from collections.abc import Collection

import numpy as np
import onnx
from onnx import helper, numpy_helper

from vidclue.catalog import Bits

_SMALLEST = 16_384


def quantize_weights(model: onnx.ModelProto, bits: Bits, keep_float: Collection[str] = ()) -> onnx.ModelProto:
    if bits == 32:
        return model
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    added = []
    for node in graph.node:
        if node.op_type not in ("MatMul", "Gather") or any(part in node.name for part in keep_float):
            continue
        axis = int(node.op_type == "MatMul")
        tensor = weights.pop(node.input[axis], None)
        if tensor is None or len(tensor.dims) != 2 or np.prod(tensor.dims) < _SMALLEST:
            continue
        name, values = tensor.name, numpy_helper.to_array(tensor)
        scale = np.maximum(np.abs(values).max(axis=1 - axis, keepdims=True), 1e-12) / 127
        tensor.CopyFrom(numpy_helper.from_array((np.rint(values / scale) + 128).astype(np.uint8), f"{name}.q"))
        graph.initializer.append(numpy_helper.from_array(scale.ravel(), f"{name}.scale"))
        graph.initializer.append(numpy_helper.from_array(np.full(scale.size, 128, np.uint8), f"{name}.zero"))
        added.append(
            helper.make_node("DequantizeLinear", [f"{name}.q", f"{name}.scale", f"{name}.zero"], [name], axis=axis)
        )
    for node in added:
        graph.node.insert(0, node)
    return model
