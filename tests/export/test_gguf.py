"""Other Llama-style checkpoints than the catalog's, as small random models with small tokenizers."""

import json

import pytest
import torch
import transformers
from real_models import require_models
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

from vidclue.catalog import find_model, known_manifests
from vidclue.errors import ModelError
from vidclue_export.checks.llama import SAMPLE_TEXT
from vidclue_export.pipeline import export_model

TEMPLATE = "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}<s>assistant\n"
WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}%s| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 5e5,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


def byte_level(digits):
    tokenizer = Tokenizer(models.BPE())
    split = pre_tokenizers.Split(Regex(WORDS % digits), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=700, special_tokens=["<s>", "</s>"], initial_alphabet=alphabet)
    tokenizer.train_from_iterator([SAMPLE_TEXT], trainer)
    return tokenizer


def sentencepiece():
    tokenizer = Tokenizer(models.BPE(byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    reserved = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    tokenizer.train_from_iterator(SAMPLE_TEXT.split(), trainers.BpeTrainer(vocab_size=700, special_tokens=reserved))
    description = json.loads(tokenizer.to_str())
    description["added_tokens"] = description["added_tokens"][:3]
    return Tokenizer.from_str(json.dumps(description))


@pytest.fixture
def export(tmp_path, monkeypatch):
    def run(kind, tokenizer, bits=16, template=TEMPLATE, **config):
        monkeypatch.setenv("VIDCLUE_MODELS", str(tmp_path / "models"))
        sizes = {"hidden_size": 256, "intermediate_size": 256, "num_hidden_layers": 2, "vocab_size": 768}
        heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 2048}
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, initializer_range=0.08, **sizes, **heads, **config)
        transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(tmp_path / "source")
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizer, bos_token="<s>", eos_token="</s>", chat_template=template
        ).save_pretrained(tmp_path / "source")
        changes = {"name": "mine", "source": str(tmp_path / "source"), "bits": bits}
        return export_model(known_manifests()["smollm2-1.7b"].model_copy(update=changes), lambda _: None)

    return run


@pytest.mark.parametrize(
    ("kind", "tokenizer", "config"),
    [
        ("llama", lambda: byte_level("{1,3}"), {"rope_parameters": LLAMA3_ROPE, "tie_word_embeddings": True}),
        ("mistral", sentencepiece, {}),
        ("qwen2", lambda: byte_level(""), {}),
        ("qwen3", lambda: byte_level(""), {"head_dim": 32}),
    ],
)
def test_each_architecture_agrees_with_its_original(export, kind, tokenizer, config):
    (measurement,) = export(kind, tokenizer(), **config).card.measurements["llama.cpp"]
    assert measurement.value > 0.97


def test_an_export_that_strays_is_not_installed(export, tmp_path):
    # Random weights have no structure for four bits to keep.
    with pytest.raises(ModelError, match="next_token_agreement"):
        export("llama", byte_level("{1,3}"), bits=4)
    assert not (tmp_path / "models" / "mine").exists()


def test_a_model_without_a_chat_template_is_refused(export):
    with pytest.raises(ModelError, match="instruction-tuned"):
        export("llama", byte_level("{1,3}"), template=None)


def test_published_files_are_installed_once_they_show_that_they_see(tmp_path, monkeypatch):
    require_models("smolvlm2-256m-mmproj")
    changes = {
        "source": str(find_model("smolvlm2-256m-mmproj").folder),
        "options": {"decoder": "decoder.gguf", "mmproj": "mmproj.gguf"},
    }
    monkeypatch.setenv("VIDCLUE_MODELS", str(tmp_path))
    model = export_model(known_manifests()["qwen3-vl-2b"].model_copy(update=changes), lambda _: None)
    assert model.card.measurements["llama.cpp"][0].value == 1
