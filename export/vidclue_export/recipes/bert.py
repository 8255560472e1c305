"""BERT-style encoders, for four roles: text encoder, reranker, reader and tagger."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from vidclue.errors import ModelError
from vidclue_export.job import Job
from vidclue_export.quantization import quantize_embedder, quantize_weights
from vidclue_export.sample_texts import QUESTIONS_AND_PASSAGES
from vidclue_export.tracing import load_checkpoint, load_tokenizer, save_graph, save_tokenizer, trace

_CLASSES = {
    "text": transformers.AutoModel,
    "reranker": transformers.AutoModelForSequenceClassification,
    "reader": transformers.AutoModelForQuestionAnswering,
    "tagger": transformers.AutoModelForTokenClassification,
}


class _Graph(torch.nn.Module):
    """The model with one output: a pooled vector, a relevance logit, or logits for each token."""

    def __init__(self, model: torch.nn.Module, role: str, pooling: str) -> None:
        super().__init__()
        self.model = model
        self.role = role
        self.pooling = pooling

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, types: torch.Tensor | None = None) -> torch.Tensor:
        weights = mask.float()
        # A ready-made additive mask keeps transformers' own mask logic out of the graph.
        inputs = {"input_ids": ids, "attention_mask": (weights[:, None, None, :] - 1) * 1e4}
        output = self.model(**inputs) if types is None else self.model(**inputs, token_type_ids=types)
        return self.result(output, weights)

    def result(self, output: Any, weights: torch.Tensor) -> torch.Tensor:
        result: torch.Tensor
        if self.role == "reader":
            result = torch.stack([output.start_logits, output.end_logits], dim=-1)
        elif self.role != "text":
            result = output.logits
        elif self.pooling == "cls":
            result = output.last_hidden_state[:, 0]
        else:
            result = (output.last_hidden_state * weights[..., None]).sum(1) / weights.sum(1, keepdim=True)
        return result


def convert(job: Job) -> None:
    role, options = job.manifest.role, job.manifest.options
    model = load_checkpoint(_CLASSES[role], job.source)
    if role == "reranker" and model.config.num_labels != 1:
        raise ModelError(f"{job.manifest.source}: a reranker has one output, and this classifier has several.")
    tokenizer = load_tokenizer(job.source)
    graph = _Graph(model, role, _pooling(job)).eval()
    token_types = getattr(model.config, "type_vocab_size", 1) > 1
    prompts = _read_json(job.source / "config_sentence_transformers.json").get("prompts", {})
    passage_prefix = str(options.get("passage_prefix", prompts.get("document", "")))
    job.write_settings(
        **_framing(tokenizer),
        max_tokens=options.get("max_tokens", _max_tokens(job.source, model.config)),
        token_types=token_types,
        width=model.config.hidden_size,
        labels=[model.config.id2label[index] for index in range(model.config.num_labels)],
        query_prefix=options.get("query_prefix", prompts.get("query", "")),
        passage_prefix=passage_prefix,
    )

    job.step("running the original")
    _store_reference(job, graph, tokenizer, passage_prefix)
    save_tokenizer(tokenizer, job.folder)

    job.step("converting and quantizing")
    names = ["input_ids", "attention_mask", "token_type_ids"][: 2 + token_types]
    example = {name: torch.ones(2, 7, dtype=torch.int64) for name in names}
    traced = trace(graph, example, ["output"], {name: {0: "batch", 1: "tokens"} for name in names})
    quantize = quantize_embedder if role == "text" else quantize_weights
    save_graph(quantize(traced, job.manifest.bits), job.folder / "model.onnx")


def _framing(tokenizer: Any) -> dict[str, object]:
    """The control tokens that stand before, between and after a pair of texts."""
    pair = tokenizer("a", "a")
    ids, sequences = pair["input_ids"], pair.sequence_ids()
    first, second = sequences.index(0), sequences.index(1)
    return {
        "opening": ids[:first],
        "separator": ids[first + sequences.count(0) : second],
        "closing": ids[second + sequences.count(1) :],
        "padding": tokenizer.pad_token_id,
    }


def _max_tokens(source: Path, config: Any) -> int:
    trained_on = _read_json(source / "sentence_bert_config.json").get("max_seq_length") or 384
    return int(min(trained_on, config.max_position_embeddings - 2))  # RoBERTa keeps two positions for itself.


def _pooling(job: Job) -> str:
    """How a sentence-transformers checkpoint pools its tokens. Any other gets their mean."""
    config = _read_json(job.source / "1_Pooling" / "config.json")
    modes = [key.removeprefix("pooling_mode_") for key in config if key.startswith("pooling_mode_") and config[key]]
    pooling = (
        str(config.get("pooling_mode") or "+".join(modes) or "mean").removesuffix("_tokens").removesuffix("_token")
    )
    modules = {module["type"].rpartition(".")[2] for module in _read_json(job.source / "modules.json")}
    if unsupported := ({pooling} - {"cls", "mean"}) | (modules - {"Transformer", "Pooling", "Normalize"}):
        raise ModelError(
            f"{job.manifest.source}: its {min(unsupported)} step cannot be exported. "
            "Choose an encoder that ends in mean or CLS pooling."
        )
    return pooling


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _store_reference(job: Job, graph: _Graph, tokenizer: Any, prefix: str) -> None:
    """The original's output for each sample, through transformers' own tokenizer and masks."""
    paired = job.manifest.role in ("reranker", "reader")
    samples = [[question, passage] if paired else [prefix + passage] for question, passage in QUESTIONS_AND_PASSAGES]
    outputs = []
    for texts in samples:
        inputs = tokenizer(*texts, return_tensors="pt")
        with torch.no_grad():
            outputs.append(graph.result(graph.model(**inputs), inputs["attention_mask"].float())[0].numpy())
    np.savez(job.folder / "reference.npz", *outputs, samples=np.array(samples))
