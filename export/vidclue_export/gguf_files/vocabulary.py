"""Describe a Hugging Face tokenizer in a GGUF header."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from gguf import GGUFWriter, TokenType

from vidclue.errors import ModelError

_BYTE = re.compile(r"<0x[0-9A-F]{2}>")

# llama.cpp knows the ways to split text only by name. Each is recognised by a mark in the pre-tokenizer's description.
_SPLITTERS = (
    ('"individual_digits": true', "smollm"),
    (r"\\p{N}{1,3}|", "llama-bpe"),
    (r"\\p{L}+|\\p{N}|", "qwen2"),
    ('"use_regex": true', "gpt-2"),
)


def add_vocabulary(writer: GGUFWriter, tokenizer: Any, size: int, chat_template: str) -> None:
    """`size` is the number of rows in the embedding table, which is often padded beyond the tokenizer's."""
    description = json.loads(tokenizer.backend_tokenizer.to_str())
    model = description["model"]
    if model["type"] != "BPE":
        raise ModelError(f"{tokenizer.name_or_path}: its {model['type']} tokenizer is not supported; only BPE is.")

    tokens = [f"[PAD{index}]" for index in range(size)]
    kinds = [TokenType.UNUSED] * size
    for token, index in model["vocab"].items():
        tokens[index] = token
        kinds[index] = TokenType.BYTE if model["byte_fallback"] and _BYTE.fullmatch(token) else TokenType.NORMAL
    for added in description["added_tokens"]:
        if added["id"] < size:
            tokens[added["id"]] = added["content"]
            kinds[added["id"]] = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED

    if model["byte_fallback"]:
        writer.add_tokenizer_model("llama")
        writer.add_token_scores(_scores(tokens, model["merges"]))
    else:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(_splitter(description["pre_tokenizer"], tokenizer.name_or_path))
        writer.add_token_merges([" ".join(pair) for pair in model["merges"]])
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    if tokenizer.bos_token_id is not None:
        writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_add_bos_token(tokenizer.encode("a")[0] == tokenizer.bos_token_id)
    writer.add_chat_template(chat_template)


def _splitter(pre_tokenizer: Mapping[str, Any], name: str) -> str:
    described = json.dumps(pre_tokenizer)
    for mark, splitter in _SPLITTERS:
        if mark in described:
            return splitter
    raise ModelError(f"{name}: its tokenizer splits text in a way that is not supported. Use a ready GGUF of it.")


def _scores(tokens: Sequence[str], merges: Sequence[Sequence[str]]) -> list[float]:
    """SentencePiece joins the pair with the highest score first, so an earlier merge must score higher."""
    ranks: dict[str, int] = {}
    for rank, pair in enumerate(merges):
        ranks.setdefault("".join(pair), rank)
    return [-float(ranks.get(token, len(merges))) for token in tokens]
