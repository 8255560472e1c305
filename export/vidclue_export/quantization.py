"""Shrinking the weights of an ONNX graph, with standard operators that every runtime reads.

Activations stay in floating point in the file. OpenVINO rounds them as it runs, in small groups, which keeps the
outlying channels of a transformer apart. One fixed range for a whole tensor does not.
"""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper, version_converter

from vidclue.catalog import Bits

Floats = NDArray[np.float32]

_SMALLEST_MATRIX = 16_384
_SMALLEST_TABLE = 4_096
"""In rows. Smaller ones hold positions, where rounding is costly: it takes SigLIP's cosine down to 0.94."""
_BLOCK = 32
"""How many 4-bit weights share a scale."""
_BLOCK_OPSET = 21
_CONTROL_TOKENS = 128
"""Vocabularies keep them among their first rows."""


def quantize_weights(model: onnx.ModelProto, bits: Bits, keep_float: Collection[str] = ()) -> onnx.ModelProto:
    """Store the large matrices of MatMul and Gather nodes in fewer bits. The model may be changed in place.

    A node is left alone if its name contains any of `keep_float`.
    """
    return _rewrite(model, bits, bits, keep_float)


def quantize_embedder(model: onnx.ModelProto, bits: Bits) -> onnx.ModelProto:
    """The same for a graph that makes embeddings, where 4 bits are only for the table of tokens.

    That table is about half of such a model. With 4-bit layers too, MiniLM's cosine falls to 0.968.
    """
    return _rewrite(model, max(bits, 8), bits, ())


def _rewrite(model: onnx.ModelProto, bits: int, table_bits: int, keep_float: Collection[str]) -> onnx.ModelProto:
    if bits == 32:
        return model
    if bits == 4:
        model = _with_opset(model, _BLOCK_OPSET)
    rewriter = _Rewriter(model.graph, bits, table_bits)
    for node in model.graph.node:
        rewriter.take(node, shrink=not any(part in node.name for part in keep_float))
    rewriter.finish()
    return model


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto, bits: int, table_bits: int) -> None:
        self._graph = graph
        self._bits = bits
        self._table_bits = table_bits
        self._floats = {tensor.name: tensor for tensor in graph.initializer if tensor.data_type == TensorProto.FLOAT}
        self._matrices: dict[str, str] = {}
        self._nodes: list[onnx.NodeProto] = []

    def take(self, node: onnx.NodeProto, *, shrink: bool) -> None:
        if shrink and node.op_type == "Gather" and self._is_table(node):
            self._nodes.append(helper.make_node("Identity", [self._look_up(*node.input)], node.output))
            return
        if shrink and node.op_type == "MatMul" and math.prod(self._matrix_shape(node.input[1])) >= _SMALLEST_MATRIX:
            name = node.input[1]
            if name not in self._matrices:
                self._matrices[name] = self._matrix(numpy_helper.to_array(self._floats[name]))
            node.input[1] = self._matrices[name]
        self._nodes.append(node)

    def finish(self) -> None:
        read = {name for node in self._nodes for name in node.input}
        replaced = {name for node in self._graph.node for name in node.input} | self._matrices.keys()
        for index in reversed(range(len(self._graph.initializer))):
            name = self._graph.initializer[index].name
            if name in replaced and name not in read:
                del self._graph.initializer[index]
        del self._graph.node[:]
        self._graph.node.extend(self._nodes)

    def _matrix_shape(self, name: str) -> tuple[int, int]:
        dims = self._floats[name].dims if name in self._floats else []
        return (dims[0], dims[1]) if len(dims) == 2 else (0, 0)

    def _is_table(self, node: onnx.NodeProto) -> bool:
        by_row = all(attribute.i == 0 for attribute in node.attribute)
        return by_row and self._matrix_shape(node.input[0])[0] >= _SMALLEST_TABLE

    def _matrix(self, weights: Floats) -> str:
        if self._bits == 16:
            return self._add("Cast", weights.astype(np.float16), to=TensorProto.FLOAT)
        if self._bits == 4 and len(weights) % _BLOCK == 0:
            codes, scales, zeros = _round_to_nibbles(weights.T)
            uint4 = helper.tensor_dtype_to_np_dtype(TensorProto.UINT4)
            parts = codes.T.astype(uint4), scales.T, zeros.T.astype(uint4)
            return self._add("DequantizeLinear", *parts, axis=0, block_size=_BLOCK)
        signed, scales = _round_to_bytes(weights.T)
        # Unsigned, because only then does OpenVINO multiply in integers.
        unsigned = signed.T.view(np.uint8) ^ np.uint8(128)
        return self._add("DequantizeLinear", unsigned, scales.ravel(), np.full(len(scales), 128, np.uint8), axis=1)

    def _look_up(self, table: str, indices: str) -> str:
        """Expand rows only after they are picked, so that the table never has to be in memory as floats."""
        rows = numpy_helper.to_array(self._floats[table])

        def pick(part: NDArray[Any]) -> str:
            return self._add("Cast", self._add("Gather", part, indices), to=TensorProto.FLOAT)

        if self._table_bits == 16:
            return pick(rows.astype(np.float16))
        if self._table_bits == 8 or rows.shape[1] % (2 * _BLOCK):
            signed, scales = _round_to_bytes(rows)
            return self._add("Mul", pick(signed), pick(scales))
        # onnxruntime cannot gather 4-bit values, so a byte holds one from each half of its row.
        codes, scales, zeros = _round_to_nibbles(rows)
        first, second = np.hsplit(codes, 2)
        packed, sixteen = pick(16 * first + second), np.array(16, np.float32)
        high = self._add("Floor", self._add("Div", packed, sixteen))
        unpacked = self._add("Concat", high, self._add("Sub", packed, self._add("Mul", high, sixteen)), axis=-1)
        spread = np.arange(rows.shape[1]) // _BLOCK
        scale, zero = (self._add("Gather", pick(part), spread, axis=-1) for part in (scales.astype(np.float16), zeros))
        rounded = self._add("Mul", self._add("Sub", unpacked, zero), scale)
        # Control tokens fill most of a short, padded text, so their rows get back what rounding took.
        head = slice(_CONTROL_TOKENS)
        lost = rows[head] - (codes[head].astype(np.float32) - zeros[head][:, spread]) * scales[head][:, spread]
        row = self._add("Min", indices, np.array(_CONTROL_TOKENS, np.int64))
        return self._add("Add", rounded, self._add("Gather", np.vstack([lost, np.zeros_like(lost[:1])]), row))

    def _add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Append a node, and return the name of its output. Arrays among its inputs become weights."""
        output = f"quantized.{len(self._nodes)}"
        names = [value if isinstance(value, str) else f"{output}.{index}" for index, value in enumerate(inputs)]
        for name, value in zip(names, inputs, strict=True):
            if not isinstance(value, str):
                self._graph.initializer.append(numpy_helper.from_array(value, name))
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output


def _round_to_bytes(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Codes, and a scale for each row."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12)[:, None] / 127
    scaled = rows / scales
    return np.rint(scaled, out=scaled).astype(np.int8), scales


def _round_to_nibbles(rows: Floats) -> tuple[NDArray[np.uint8], Floats, NDArray[np.uint8]]:
    """Codes from 0 to 15, and a scale and a zero for each block of each row."""
    blocks = rows.reshape(len(rows), -1, _BLOCK)
    low, high = np.minimum(blocks.min(axis=2), 0), np.maximum(blocks.max(axis=2), 0)
    scales = np.maximum(high - low, 1e-6) / 15
    zeros = np.rint(-low / scales)
    scaled = blocks / scales[..., None]
    scaled += zeros[..., None]
    codes = np.rint(scaled, out=scaled).clip(0, 15, out=scaled).astype(np.uint8)
    return codes.reshape(rows.shape), scales, zeros.astype(np.uint8)


def _with_opset(model: onnx.ModelProto, version: int) -> onnx.ModelProto:
    (opset,) = (entry for entry in model.opset_import if not entry.domain)
    if opset.version < version - 1:
        return _with_opset(version_converter.convert_version(model, version - 1), version)
    # The last step only widens the types that operators take, so the graph needs no converting for it.
    opset.version = max(opset.version, version)
    model.ir_version = max(model.ir_version, helper.find_min_ir_version_for([opset]))
    return model
