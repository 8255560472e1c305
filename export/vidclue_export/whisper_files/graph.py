"""Writing an ONNX graph node by node, from a checkpoint's weights."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import helper, numpy_helper

from vidclue.catalog import Bits
from vidclue_export.tracing import save_graph

Weights: TypeAlias = Mapping[str, NDArray[np.float32]]
Shape: TypeAlias = Sequence[int | str]

_BLOCKS = {8: 128, 4: 32}


class Graph:
    """Values are known by their names. Anything else given to an operator becomes a constant."""

    def __init__(self, weights: Weights, bits: Bits) -> None:
        self.weights = weights
        self.bits = bits
        self._model = helper.make_model(
            helper.make_graph([], "whisper", [], []), opset_imports=[helper.make_opsetid("", 21)], ir_version=10
        )
        self._graph = self._model.graph

    def __call__(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        return self.several(operator, 1, *inputs, **attributes)[0]

    def several(self, operator: str, count: int, *inputs: str | ArrayLike, **attributes: Any) -> list[str]:
        """An operator with `count` results."""
        name = f"{operator}_{len(self._graph.node)}"
        results = [f"{name}.{index}" for index in range(count)]
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self._graph.node.append(helper.make_node(operator, names, results, name, **attributes))
        return results

    def constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        name = f"constant_{len(self._graph.initializer)}"
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def input(self, name: str, kind: DTypeLike, shape: Shape) -> str:
        self._graph.input.append(_declare(name, kind, shape))
        return name

    def output(self, name: str, value: str, kind: DTypeLike, shape: Shape) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(_declare(name, kind, shape))

    def halved(self, array: NDArray[np.float32]) -> str:
        """A weight that is not quantized. The checkpoints were trained in 16 bits, so storing those loses nothing."""
        if self.bits == 32:
            return self.constant(array)
        return self("Cast", array.astype(np.float16), to=onnx.TensorProto.FLOAT)

    def matrix(self, matrix: NDArray[np.float32]) -> str:
        """The right side of a product, in the graph's bits, with a scale for each block of each column."""
        if self.bits >= 16:
            return self.halved(matrix)
        block, columns = _BLOCKS[self.bits], matrix.shape[1]
        blocks = matrix.reshape(-1, block, columns)
        half = 2 ** (self.bits - 1)
        # The extreme value takes the one level that has no opposite.
        extreme = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=1, keepdims=True), axis=1)
        scale = np.where(extreme == 0, 1, extreme / -half).astype(np.float32)
        kind = helper.tensor_dtype_to_np_dtype(onnx.TensorProto.INT8 if self.bits == 8 else onnx.TensorProto.INT4)
        levels = np.rint(blocks / scale).clip(-half, half - 1).reshape(matrix.shape).astype(kind)
        return self("DequantizeLinear", levels, scale[:, 0], axis=0, block_size=block)

    def linear(self, x: str, layer: str) -> str:
        return self.biased(self("MatMul", x, self.matrix(self.weights[f"{layer}.weight"].T)), layer)

    def biased(self, x: str, layer: str) -> str:
        bias = self.weights.get(f"{layer}.bias")
        return x if bias is None else self("Add", x, bias)

    def norm(self, x: str, layer: str) -> str:
        return self("LayerNormalization", x, self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"])

    def heads(self, x: str, count: int, order: Sequence[int] = (0, 2, 1, 3)) -> str:
        """From batch × time × width to batch × head × time × head width, or to another order of those."""
        return self("Transpose", self("Reshape", x, [0, 0, count, -1]), perm=order)

    def joined(self, x: str) -> str:
        """The reverse of `heads`."""
        return self("Reshape", self("Transpose", x, perm=[0, 2, 1, 3]), [0, 0, -1])

    def as_bytes(self, x: str, lowest: float) -> tuple[str, str]:
        """Round each row to 8 bits, which makes runtimes multiply it in integers. Returns it and its scale.

        Each row is scaled by its own peak, so nothing is calibrated, and one loud row costs the others no precision.
        `lowest` is the least that a value can be, as a share of that peak: -1 for any row, 0 for probabilities.
        """
        peak = self("ReduceMax", x, [-1])
        if lowest == -1:
            peak = self("Max", peak, self("Mul", self("ReduceMin", x, [-1]), -1.0))
        peak = self("Max", peak, 1.0 if -1 < lowest < 0 else 1e-6)
        zero = np.uint8(np.ceil(255 * lowest / (lowest - 1)))
        step = np.float32(1 / (255 - zero))
        return self("DequantizeLinear", self("QuantizeLinear", self("Div", x, peak), step, zero), step, zero), peak

    def save(self, path: Path) -> None:
        save_graph(self._model, path)


def scale_queries(weights: Weights, config: Any) -> Weights:
    """The graphs leave out attention's scale, which costs nothing once it is in the weights of the queries."""
    scale = (config.d_model // config.decoder_attention_heads) ** -0.5
    return {name: value * scale if ".q_proj." in name else value for name, value in weights.items()}


def _declare(name: str, kind: DTypeLike, shape: Shape) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape)
