"""Write a Llama-style decoder as a 16-bit GGUF file."""

from pathlib import Path
from typing import Any

import gguf
import torch

from vidclue.errors import ModelError
from vidclue_export.gguf_files.tensors import write_tensors
from vidclue_export.gguf_files.vocabulary import add_vocabulary

ARCHITECTURES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "mistral": gguf.MODEL_ARCH.LLAMA,
    "qwen2": gguf.MODEL_ARCH.QWEN2,
    "qwen3": gguf.MODEL_ARCH.QWEN3,
}


def write_decoder(path: Path, name: str, body: Any, head: torch.nn.Linear, tokenizer: Any, chat_template: str) -> None:
    """`body` is the model up to its last norm, and `head` turns that into logits."""
    config = body.config
    architecture = ARCHITECTURES[config.model_type]
    head_size = body.layers[0].self_attn.head_dim
    rope = config.rope_parameters
    if rope["rope_type"] not in ("default", "linear", "llama3"):
        raise ModelError(f"{name}: {rope['rope_type']} position scaling is not supported. Use a ready GGUF of it.")

    writer = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_name(name)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(min(config.max_position_embeddings, getattr(config, "sliding_window", None) or 2**31))
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(rope["rope_theta"])
    add_vocabulary(writer, tokenizer, config.vocab_size, chat_template)

    tensors = {tensor_name(body, source): tensor for source, tensor in body.named_parameters()}
    if head.weight is not body.embed_tokens.weight:
        tensors["output.weight"] = head.weight
    if architecture is gguf.MODEL_ARCH.LLAMA:
        tensors |= {
            key: _pair_up(value, head_size) for key, value in tensors.items() if ".attn_q." in key or ".attn_k." in key
        }
    if rope["rope_type"] != "default":
        unscaled = rope["rope_theta"] ** -(torch.arange(0, head_size, 2) / head_size)
        tensors["rope_freqs.weight"] = unscaled / body.rotary_emb.inv_freq
    write_tensors(writer, tensors)


def tensor_name(body: Any, parameter: str) -> str:
    """llama.cpp's name for a parameter of `body`."""
    names = gguf.get_tensor_name_map(ARCHITECTURES[body.config.model_type], body.config.num_hidden_layers)
    name = names.get_name(f"model.{parameter}", try_suffixes=(".weight", ".bias"))
    if name is None:
        raise ModelError(f"{body.config.name_or_path}: llama.cpp has no place for its tensor {parameter}.")
    return name


def _pair_up(projection: torch.Tensor, head_size: int) -> torch.Tensor:
    """transformers rotates row i of a head with row i + half. llama.cpp's Llama rotates neighbouring rows."""
    halves = projection.detach().reshape(-1, 2, head_size // 2, *projection.shape[1:])
    return halves.transpose(1, 2).reshape(projection.shape)
