import numpy as np
import onnx
import pytest
from small_models import install_model, look_up_and_project, own_models_folder  # noqa: F401

from vidclue.engines.devices import installed_backends
from vidclue.engines.session import Sessions
from vidclue.profile.runtime import RuntimeSettings
from vidclue_export.quantization import quantize_embedder, quantize_weights

RANDOM = np.random.default_rng(0)
# Rows and columns of very different sizes, and one of zeros, as in real weights.
TABLE = RANDOM.normal(size=(4096, 128)) * RANDOM.lognormal(0, 2, size=(4096, 1))
MATRIX = RANDOM.normal(size=(128, 192)) * np.append(RANDOM.lognormal(0, 1, size=191), 0)
IDS = np.array([0, 127, 128, 129, 4095, *RANDOM.integers(4096, size=40)])


def errors(graph, backend):
    onnx.checker.check_model(graph)
    model = install_model(files={"model.onnx": graph.SerializeToString()})
    session = Sessions(RuntimeSettings(backend=backend, device="cpu", precision="f32")).open(model, "model.onnx")
    (output,) = session.run({"ids": IDS, "shift": np.zeros(1, np.float32)})
    exact = TABLE[IDS] @ MATRIX
    return np.linalg.norm(output - exact, axis=1) / np.linalg.norm(exact, axis=1)


@pytest.mark.parametrize("backend", installed_backends())
@pytest.mark.parametrize(("bits", "error", "share"), [(16, 0.001, 0.51), (8, 0.03, 0.27), (4, 0.2, 0.19)])
def test_fewer_bits_shrink_the_file_and_keep_the_result(backend, bits, error, share):
    graph = look_up_and_project(TABLE, MATRIX)
    before = graph.ByteSize()
    graph = quantize_weights(graph, bits)
    assert graph.ByteSize() < share * before
    assert errors(graph, backend).max() < error


def test_an_embedder_keeps_control_tokens_exact_at_4_bits():
    found = errors(quantize_embedder(look_up_and_project(TABLE, MATRIX), 4), "onnxruntime")
    assert found[:2].max() < 0.03 < found[2:].mean()


def test_named_layers_and_small_tables_stay_as_they_are():
    graph = look_up_and_project(TABLE[:512], MATRIX)
    before = graph.SerializeToString()
    assert quantize_weights(graph, 8, keep_float=["project"]).SerializeToString() == before
