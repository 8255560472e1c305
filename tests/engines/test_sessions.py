from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from small_models import install_model, look_up_and_project, own_models_folder  # noqa: F401

from vidclue.engines import devices, session
from vidclue.engines.devices import installed_backends
from vidclue.engines.session import Sessions
from vidclue.errors import ModelError
from vidclue.profile.runtime import RuntimeSettings
from vidclue.profile.tuning import Choice, Tuning

TABLE, MATRIX = np.random.default_rng(0).normal(size=(2, 32, 32))
NO_SHIFT = np.zeros(1, np.float32)
each_backend = pytest.mark.parametrize("backend", installed_backends())
needs_openvino = pytest.mark.skipif("openvino" not in installed_backends(), reason="OpenVINO is not installed")


@pytest.fixture
def model():
    return install_model(files={"model.onnx": look_up_and_project(TABLE, MATRIX).SerializeToString()})


@pytest.fixture
def listed(monkeypatch):
    """The accelerators that each backend claims to have."""
    claims = {}
    for module in (devices, session):
        monkeypatch.setattr(module, "accelerators", lambda backend: claims.get(backend, ()))
    return claims


def open_session(model, workers=1, **settings):
    return Sessions(RuntimeSettings(precision="f32", **settings), workers).open(model, "model.onnx")


def assert_computes(opened, ids=(3, 1)):
    (output,) = opened.run({"ids": np.array(ids), "shift": NO_SHIFT})
    np.testing.assert_allclose(output, TABLE[list(ids)] @ MATRIX, atol=1e-4)


@each_backend
def test_concurrent_callers_each_get_their_own_result(model, backend):
    opened = open_session(model, workers=2, backend=backend, device="cpu")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda count: assert_computes(opened, range(1 + count % 32)), range(200)))


@each_backend
def test_a_request_keeps_inputs_that_are_left_out(model, backend):
    with open_session(model, backend=backend, device="cpu").request() as request:
        first = request.run({"ids": np.array([5]), "shift": NO_SHIFT})[0].copy()
        np.testing.assert_allclose(request.run({"shift": NO_SHIFT + 2})[0], first + 2, atol=1e-4)


@each_backend
def test_a_file_that_is_no_graph_gets_one_line(backend):
    with pytest.raises(ModelError, match=rf"^[^\n]*model\.onnx: {backend} cannot load[^\n]*$"):
        open_session(install_model(files={"model.onnx": b"not a graph"}), backend=backend, device="cpu")


@pytest.mark.parametrize("device", ["cuda", "coreml", "directml", "intel-gpu", "intel-npu"])
def test_asking_for_a_missing_device_is_an_error(model, listed, device):
    with pytest.raises(ModelError, match=f"{device} is not available"):
        open_session(model, device=device)


@pytest.mark.skipif("cuda" in devices.accelerators("onnxruntime"), reason="CUDA may really start here")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_device_that_fails_to_start_is_an_error_if_asked_for_and_a_warning_if_not(model, listed, caplog):
    listed["onnxruntime"] = ("cuda",)
    with pytest.raises(ModelError, match="cuda"):
        open_session(model, device="cuda")
    assert_computes(open_session(model))
    assert "runs on the processor" in caplog.text


@needs_openvino
def test_the_profile_outranks_tuning_which_outranks_accelerators_and_the_manifest(model, listed):
    def chosen(winner=None, prefer=None, **settings):
        tuning = Tuning(winners={model.card.fingerprint: winner} if winner else {})
        choice = Sessions(RuntimeSettings(**settings), tuning=tuning).choose(model, prefer)
        return choice.backend, choice.device

    assert chosen() == ("openvino", "cpu")
    listed["openvino"] = ("intel-gpu", "intel-npu")
    assert chosen() == ("openvino", "intel-gpu")
    listed["onnxruntime"] = ("cuda",)
    assert chosen() == ("onnxruntime", "cuda")
    assert chosen(prefer="onnxruntime") == ("onnxruntime", "cpu")
    assert chosen(device="cpu") == ("openvino", "cpu")
    winner = Choice(backend="onnxruntime", device="cpu")
    assert chosen(winner) == ("onnxruntime", "cpu")
    assert chosen(winner, backend="openvino") == ("openvino", "intel-gpu")
    assert chosen(winner, device="intel-npu") == ("openvino", "intel-npu")


def test_a_backend_that_the_model_was_not_checked_on_is_refused():
    with pytest.raises(ModelError, match="cannot run on onnxruntime"):
        open_session(install_model(backends=["openvino"]), backend="onnxruntime")


@needs_openvino
def test_a_compiled_graph_is_reused_and_a_damaged_one_is_replaced(model):
    open_session(model, device="cpu")
    (stored,) = model.folder.glob("compiled/model.onnx.*")
    made = stored.stat().st_ctime_ns
    assert_computes(open_session(model, device="cpu"))
    assert stored.stat().st_ctime_ns == made
    stored.write_bytes(bytes(stored.stat().st_size))
    assert_computes(open_session(model, device="cpu"))


@needs_openvino
def test_a_model_runs_where_nothing_can_be_cached(model):
    (model.folder / "compiled").write_text("in the way")
    assert_computes(open_session(model, device="cpu"))
