"""Models of a few kilobytes, in a models folder of the test's own."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from vidclue.catalog import Card, Manifest, find_model
from vidclue.catalog.card import CARD, Checksum
from vidclue.folders import models_folder


@pytest.fixture(autouse=True)
def own_models_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDCLUE_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def install_model(name="small", files=None, **changes):
    folder = models_folder() / name
    folder.mkdir(parents=True, exist_ok=True)
    checksums = {}
    for file, content in (files or {"weights.bin": name.encode() * 200}).items():
        (folder / file).write_bytes(content)
        checksums[file] = Checksum.of(folder / file)
        checksums[file].seal(folder / file)
    fields = {"role": "text", "family": "bert", "source": "makers/small", "licence": "MIT", "bits": 8} | changes
    (folder / CARD).write_text(Card(manifest=Manifest(name=name, **fields), files=checksums).model_dump_json())
    return find_model(name)


def look_up_and_project(table, matrix):
    """The graph of `table[ids] @ matrix + shift`."""
    nodes = [
        helper.make_node("Gather", ["table", "ids"], ["rows"], name="look_up"),
        helper.make_node("MatMul", ["rows", "matrix"], ["projected"], name="project"),
        helper.make_node("Add", ["projected", "shift"], ["output"]),
    ]
    graph = helper.make_graph(
        nodes,
        "small",
        [
            helper.make_tensor_value_info("ids", TensorProto.INT64, ["count"]),
            helper.make_tensor_value_info("shift", TensorProto.FLOAT, [1]),
        ],
        [helper.make_tensor_value_info("output", TensorProto.FLOAT, ["count", matrix.shape[1]])],
        [
            numpy_helper.from_array(table.astype(np.float32), "table"),
            numpy_helper.from_array(matrix.astype(np.float32), "matrix"),
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    onnx.checker.check_model(model)
    return model
