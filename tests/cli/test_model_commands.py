"""`vidclue models`, `tune` and `doctor`."""

import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from real_models import require_models
from small_models import install_model

from vidclue.catalog import find_model, installed_names
from vidclue.cli import cli
from vidclue.engines.session import Sessions
from vidclue.profile import load_profile
from vidclue.profile.tuning import Choice, load_tuning
from vidclue_export.tuning import Trial, winner


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDCLUE_MODELS", str(tmp_path / "models"))


@pytest.fixture
def minilm(tmp_path, monkeypatch):
    require_models("minilm-l6")
    shutil.copytree(find_model("minilm-l6").folder, tmp_path / "models" / "minilm-l6")
    monkeypatch.setenv("VIDCLUE_MODELS", str(tmp_path / "models"))
    return find_model("minilm-l6")


def test_pack_remove_install_and_verify(empty, tmp_path):
    install_model("ours")
    assert run("models", "pack", tmp_path / "kit.zip", "ours").exit_code == 0
    assert run("models", "remove", "ours").exit_code == 0
    assert installed_names() == []
    assert run("models", "install", tmp_path / "kit.zip").exit_code == 0
    assert run("models", "verify").stdout == "ours: whole\n"
    find_model("ours").path("weights.bin").write_bytes(b"cut")
    result = run("models", "verify")
    assert result.exit_code == 1
    assert "weights.bin is missing or damaged" in result.stdout


def test_list_shows_the_catalog_and_own_models(empty):
    install_model("ours")
    listed = {row["name"]: row for row in map(json.loads, run("models", "list", "--json").stdout.splitlines())}
    assert (listed["ours"]["state"], listed["ours"]["in_profile"]) == ("installed", False)
    assert (listed["whisper-base"]["state"], listed["whisper-base"]["in_profile"]) == ("absent", True)
    assert "CC-BY-4.0" in run("models", "list").stdout


def test_pull_skips_what_is_there_and_refuses_an_unknown_name(minilm):
    assert run("models", "pull", "minilm-l6").stderr.startswith("1 model ready")
    result = run("models", "pull", "minilm-l7")
    assert result.exit_code == 1
    assert "minilm-l7" in result.stderr


def test_tune_saves_a_winner_that_sessions_then_use(minilm):
    assert run("tune", "minilm-l6").exit_code == 0
    assert Sessions(load_profile().runtime).choose(minilm) == load_tuning().winners[minilm.card.fingerprint]
    assert run("tune", "--reset").exit_code == 0
    assert not load_tuning().winners


def test_tune_saves_nothing_that_strays_from_the_original(minilm, tmp_path):
    with np.load(minilm.path("reference.npz")) as reference:
        np.savez(tmp_path / "other.npz", **{**reference, "arr_0": reference["arr_1"]})
    files = {file: minilm.path(file).read_bytes() for file in minilm.card.files}
    stray = install_model(
        "stray", files | {"reference.npz": (tmp_path / "other.npz").read_bytes()}, floors={"cosine": 0.99}
    )
    card = stray.card.model_copy(update={"measurements": minilm.card.measurements})
    (stray.folder / "card.json").write_text(card.model_dump_json())
    result = run("tune", "stray")
    assert result.exit_code == 1
    assert "below the floor" in result.stdout
    assert not load_tuning().winners


def test_the_winner_is_sound_and_clearly_faster():
    choice = Choice(backend="onnxruntime", device="cpu")
    default, close, wrong, fast = (Trial(choice, *trial) for trial in [(10, ""), (9.5, ""), (1, "strays"), (5, "")])
    assert winner([default, close, wrong]) is default
    assert winner([default, close, wrong, fast]) is fast


def test_doctor_names_each_fault_and_its_cure(minilm):
    result = run("--set", "runtime.device=directml", "--set", "models.llm=gone.gguf", "doctor", "--json")
    faults = {row["subject"]: row["detail"] for row in map(json.loads, result.stdout.splitlines()) if row["fault"]}
    assert result.exit_code == 1
    assert "vidclue models pull whisper-base" in faults["speech"]
    assert "directml is not available" in faults["device"]
    assert "no such file" in faults["llm"]


def test_doctor_passes_a_sound_setup():
    require_models()
    result = run("doctor")
    assert result.exit_code == 0, result.stdout
    assert "sound, with 0 videos" in result.stdout
