"""`vidclue export` on real architectures, shrunk to a few random layers."""

import json
import shutil
import string

import onnxruntime
import pytest
import torch
import transformers
from click.testing import CliRunner
from small_models import own_models_folder  # noqa: F401

from vidclue.catalog import find_model, installed_names
from vidclue.cli import cli
from vidclue.engines import Engines
from vidclue.errors import ModelError
from vidclue.folders import models_folder
from vidclue.profile import load_profile
from vidclue_export.identify import Wish, identify
from vidclue_export.pipeline import export_model

SIZES = {"hidden_size": 128, "intermediate_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2}
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase, "the", "##e", "##s"]


def save_bert(folder, model_class=transformers.BertModel, **config):
    torch.manual_seed(0)
    model_class(model_class.config_class(vocab_size=len(WORDS), **SIZES, **config)).save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: index for index, word in enumerate(WORDS)}).save_pretrained(folder)
    return folder


@pytest.fixture
def bert(tmp_path):
    return save_bert(tmp_path / "Our Encoder")


def export(*arguments):
    return CliRunner().invoke(cli, ["export", *map(str, arguments)], catch_exceptions=False)


def test_a_folder_is_exported_reported_and_usable(bert):
    result = export(bert, "--bits", "16")
    assert result.exit_code == 0
    assert all(word in result.stdout for word in ("our-encoder-16bit", "MB", "onnxruntime", "ms/passage", "cosine"))
    engines = Engines(load_profile(overrides=["models.text=our-encoder-16bit"]))
    assert engines.text.embed_queries(["the sea"]).shape == (1, 128)
    plain = onnxruntime.InferenceSession(find_model("our-encoder-16bit").path("model.onnx"))
    assert [output.name for output in plain.get_outputs()] == ["output"]


def test_it_is_skipped_when_done_and_redone_when_the_checkpoint_changes_or_a_file_is_damaged(bert):
    assert "converting" in export(bert).stderr
    assert "converting" not in export(bert).stderr
    save_bert(bert, hidden_act="relu")
    assert "converting" in export(bert).stderr
    find_model("our-encoder").path("tokenizer.json").write_text("{}")
    assert "converting" in export(bert).stderr


def test_an_export_below_its_floor_fails_and_leaves_the_old_model(bert):
    manifest = identify(Wish(str(bert)))
    before = export_model(manifest, print)
    with pytest.raises(ModelError, match=r"cosine is .*, below the floor"):
        export_model(manifest.model_copy(update={"floors": {"cosine": 1.0}}), print)
    assert find_model(manifest.name) == before
    assert not [path for path in (models_folder() / ".work").iterdir() if path.is_dir()]


@pytest.mark.parametrize(
    ("model_class", "config", "role"),
    [
        (transformers.BertForSequenceClassification, {"num_labels": 1}, "reranker"),
        (transformers.ElectraForQuestionAnswering, {}, "reader"),
        (transformers.DistilBertForTokenClassification, {"hidden_dim": 128}, "tagger"),
    ],
)
def test_the_head_decides_the_role(tmp_path, model_class, config, role):
    result = export(save_bert(tmp_path / "headed", model_class, **config), "--bits", "16")
    assert result.exit_code == 0, result.stderr
    assert find_model("headed-16bit").manifest.role == role


def test_openai_clip(tmp_path):
    letters = [*string.ascii_lowercase, *(f"{letter}</w>" for letter in string.ascii_lowercase)]
    vocabulary = {token: index for index, token in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])}
    text = SIZES | {"vocab_size": len(vocabulary), "bos_token_id": 52, "eos_token_id": 53}
    torch.manual_seed(0)
    config = transformers.CLIPConfig(text_config=text, vision_config=SIZES | {"image_size": 64}, projection_dim=32)
    transformers.CLIPModel(config).save_pretrained(tmp_path / "clip")
    transformers.CLIPTokenizer(vocab=vocabulary, merges=[]).save_pretrained(tmp_path / "clip")
    preprocessing = {"do_center_crop": True, "resample": 3, "image_mean": [0.48, 0.46, 0.41], "image_std": [0.27] * 3}
    (tmp_path / "clip" / "preprocessor_config.json").write_text(json.dumps(preprocessing))
    result = export(tmp_path / "clip")
    assert result.exit_code == 0, result.stderr
    encoder = Engines(load_profile(overrides=["models.image_text=clip"])).image_text
    first, second = encoder.embed_texts(["a cat", "a dog on a bench"])
    assert first @ second < 0.99


def cut_weights(folder):
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:5000])


def write_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: write_config(folder, model_type="t5", architectures=["T5Model"]), "architecture T5Model"),
        (lambda folder: write_config(folder, architectures=["BertForQuestionAnswering"]), "no weights for qa_outputs"),
        (lambda folder: (folder / "config.json").write_text("{"), "config.json is damaged"),
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
        (lambda folder: (folder / "modules.json").write_text('[{"type": "models.Dense"}]'), "Dense"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "tokenizer"),
        (cut_weights, "cannot convert"),
        (shutil.rmtree, "no folder"),
    ],
)
def test_a_bad_checkpoint_is_refused_with_its_cause(bert, spoil, message):
    spoil(bert)
    result = export(bert)
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]
    assert installed_names() == []


def test_catalog_models_are_known_by_name_or_source_and_keep_their_names(bert):
    assert identify(Wish("openai/whisper-base")).name == "whisper-base"
    assert identify(Wish("whisper-small", form="ggml")).backends == ("whisper.cpp",)
    assert identify(Wish("siglip2-base", bits=4)).name == "siglip2-base-4bit"
    with pytest.raises(ModelError, match="--name"):
        identify(Wish(str(bert), name="minilm-l6"))
    with pytest.raises(ModelError, match="only whisper"):
        identify(Wish("minilm-l6", form="ggml"))
