"""PP-OCR: a detector and a recogniser that already come as ONNX files, made smaller and faster."""

from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from vidclue.catalog import Bits
from vidclue.engines.ocr import DETECTOR, LINE_HEIGHT, RECOGNISER, as_input, transcribe
from vidclue.errors import ModelError
from vidclue.records import Image
from vidclue_export.checks.ppocr import PAGE_SIZE, REFERENCE, lines_of
from vidclue_export.job import Job

_TRAINED_HEIGHT = 48
_SMALLEST_WEIGHTS = 16_384
_LINES = (
    "Quarterly review: revenue rose 12.5% to $4,830,000",
    "The ferry leaves at 07:45 from pier 3 (weather permitting).",
    "Mitochondria make most of the cell's ATP",
    "def fetch_rows(cursor, limit=100): return []",
    "Write to help@example.org, or call +44 20 7946 0958",
    "WARNING: HIGH VOLTAGE. AUTHORISED STAFF ONLY",
    "Größere Änderungen prüfen wir am nächsten Dienstag",
    "Le café ouvre à huit heures, près de l'église",
    "Figure 7. Mean illness duration, 1998-2011",
    "Little villages still fill the valley with millet",
    "Who approved invoice no. 20931-B, and when?",
    "A quick zephyr blows, vexing daft Jim",
)


def convert(job: Job) -> None:
    if job.manifest.bits == 4:
        raise ModelError("PP-OCR has no 4-bit form, which would save only 4 MB. Export it with 8 or 16 bits.")
    detector, recogniser = (_find(job.source, part) for part in ("det", "rec"))
    job.step("Converting the detector and the recogniser")
    onnx.save(_with_smaller_weights(onnx.load(detector), job.manifest.bits), job.folder / DETECTOR)
    model = onnx.load(recogniser)
    listed = {entry.key: entry.value for entry in model.metadata_props}.get("character")
    if listed is None:
        raise ModelError(f"{recogniser}: it does not list its characters. Use a recogniser as RapidOCR publishes it.")
    characters = ["", *listed.removesuffix("\n").split("\n"), " "]
    _take_lower_lines(model.graph)
    _return_best_classes(model.graph)
    onnx.save(_with_smaller_weights(model, job.manifest.bits), job.folder / RECOGNISER)
    job.write_settings(characters=characters)

    job.step("Reading the samples with the original")
    page = _sample_page()
    likelihood = onnxruntime.InferenceSession(detector).run(None, {"x": as_input(page, *PAGE_SIZE)})[0]
    original = onnxruntime.InferenceSession(recogniser)
    texts = []
    for line in lines_of(page, len(_LINES)):
        width = line.shape[1] * _TRAINED_HEIGHT // line.shape[0]
        scores = original.run(None, {"x": as_input(line, width, _TRAINED_HEIGHT)})[0][0]
        texts.append(transcribe(scores.argmax(axis=1), scores.max(axis=1), characters).text)
    np.savez_compressed(job.folder / REFERENCE, page=page, likelihood=likelihood.astype(np.float16), texts=texts)


def _find(folder: Path, part: str) -> Path:
    for path in sorted(folder.rglob(f"*{part}*.onnx")):
        return path
    raise ModelError(f"{folder}: there is no *{part}*.onnx here. PP-OCR needs a detector and a recogniser in ONNX.")


def _take_lower_lines(graph: onnx.GraphProto) -> None:
    """Only the pooling that flattens a line's features to one row depends on the line's height."""
    graph.input[0].type.tensor_type.shape.dim[2].dim_value = LINE_HEIGHT
    del graph.value_info[:]
    flatten = [node for node in graph.node if node.op_type == "AveragePool"][-1]
    for attribute in flatten.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = attribute.ints[0] * LINE_HEIGHT // _TRAINED_HEIGHT


def _return_best_classes(graph: onnx.GraphProto) -> None:
    """The scores of every character at every position are megabytes a line, of which decoding needs the best."""
    scores = graph.output.pop().name
    graph.node.append(helper.make_node("ArgMax", [scores], ["classes"], axis=2, keepdims=0))
    graph.node.append(helper.make_node("ReduceMax", [scores], ["likelihoods"], axes=[2], keepdims=0))
    graph.output.append(helper.make_tensor_value_info("classes", TensorProto.INT64, ["lines", "positions"]))
    graph.output.append(helper.make_tensor_value_info("likelihoods", TensorProto.FLOAT, ["lines", "positions"]))


def _with_smaller_weights(model: onnx.ModelProto, bits: Bits) -> onnx.ModelProto:
    """Weights are widened by Cast and Mul, which runtimes fold on loading. DequantizeLinear would slow convolutions."""
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer if np.prod(tensor.dims) >= _SMALLEST_WEIGHTS}
    widening = []
    for node in graph.node:
        if bits == 32 or node.op_type not in ("Conv", "MatMul") or node.input[1] not in weights:
            continue
        tensor = weights.pop(node.input[1])
        name, values = tensor.name, numpy_helper.to_array(tensor)
        inputs = tuple(range(1, values.ndim)) if node.op_type == "Conv" else 0
        scale = np.maximum(np.abs(values).max(axis=inputs, keepdims=True), 1e-12) / 127
        stored = np.rint(values / scale).astype(np.int8) if bits == 8 else (values / scale).astype(np.float16)
        tensor.CopyFrom(numpy_helper.from_array(stored, f"{name}.stored"))
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
        widening.append(helper.make_node("Cast", [f"{name}.stored"], [f"{name}.wide"], to=TensorProto.FLOAT))
        widening.append(helper.make_node("Mul", [f"{name}.wide", f"{name}.scale"], [name]))
    for node in reversed(widening):
        graph.node.insert(0, node)
    return model


def _sample_page() -> Image:
    """Lines of several sizes and colours, with the marks of compression."""
    width, height = PAGE_SIZE
    page = np.empty((height, width, 3), np.uint8)
    styles = (((255, 255, 255), (0, 0, 0)), ((20, 40, 80), (240, 240, 240)), ((235, 225, 200), (150, 40, 40)))
    for place, (text, line) in enumerate(zip(_LINES, lines_of(page, len(_LINES)), strict=True)):
        line[:], ink = styles[place % len(styles)]
        cv2.putText(line, text, (10, len(line) * 3 // 4), ink, cv2.FontFace("sans"), 18 + 2 * (place % 3))
    return np.asarray(cv2.imdecode(cv2.imencode(".jpg", page, (cv2.IMWRITE_JPEG_QUALITY, 50))[1], cv2.IMREAD_COLOR))
