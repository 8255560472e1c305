"""One step of Whisper's decoder, for several tokens in each of several windows.

Self-attention reads a cache that the caller owns, through a mask, and returns only the new entries. So nothing is
copied from step to step, and the beams of a search share the entries that they have in common.

Cross-attention reads the encoder's memory itself: each layer's key projection is applied to the query instead, and its
value projection to the result. That is the same sum, but a window takes 1.5 MB in place of 37 MB of keys and values
(for whisper-base), which stays in the processor's cache.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto

from vidclue.engines.whisper.decoder import CANDIDATES, NEVER
from vidclue_export.whisper_files.graph import Graph


@dataclass(frozen=True, slots=True)
class _Memory:
    frames: str
    channels: str
    scale: str
    centre: str
    audible: str


def build_decoder(graph: Graph, config: Any, generation: Any) -> None:
    weights, width, count = graph.weights, config.d_model, config.decoder_attention_heads
    tokens = graph.input("tokens", np.int64, ["batch", "new"])
    positions = graph.input("positions", np.int64, ["new"])
    mask = graph.input("mask", np.float32, ["batch", 1, "new", "slots_and_new"])
    memory = _memory(graph, config)
    timing_heads = getattr(generation, "alignment_heads", None) or [
        (layer, head) for layer in range(config.decoder_layers // 2, config.decoder_layers) for head in range(count)
    ]

    places = graph("Gather", graph.halved(weights["decoder.embed_positions.weight"]), positions)
    x = graph("Add", _embed(graph, tokens), places)
    entries, timings = [], []
    for index in range(config.decoder_layers):
        layer = f"decoder.layers.{index}"
        shape = ("batch", count, "slots", width // count)
        cache = [graph.input(f"cache_{2 * index + part}", np.float32, shape) for part in range(2)]
        y, key, value = _attend_to_text(graph, x, layer, count, cache, mask)
        entries += [graph("Unsqueeze", entry, [0]) for entry in (key, value)]
        x = graph("Add", x, y)
        y, attention = _attend_to_sound(graph, x, layer, count, memory)
        x = graph("Add", x, y)
        if chosen := [head for at, head in timing_heads if at == index]:
            timings.append(graph("ReduceSum", graph("Gather", attention, chosen, axis=2), [2], keepdims=0))
        wide = graph.linear(graph.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        x = graph("Add", x, graph.linear(graph("Gelu", wide), f"{layer}.fc2"))

    _predict(graph, graph.norm(x, "decoder.layer_norm"), generation)
    graph.output("attention", graph("Sum", *timings), np.float32, ["batch", "new", "frames"])
    entry_shape = (len(entries), "batch", count, "new", width // count)
    graph.output("entries", graph("Concat", *entries, axis=0), np.float32, entry_shape)


def _memory(graph: Graph, config: Any) -> _Memory:
    """The memory is `frames * scale + centre`. `channels` is `frames` transposed, as each product wants its own."""
    frames, width = "frames", config.d_model
    kind = np.int8 if graph.bits <= 8 else np.float32
    sides = [
        graph.input("frames", kind, ["batch", frames, width]),
        graph.input("channels", kind, ["batch", width, frames]),
    ]
    if graph.bits <= 8:
        sides = [graph("DequantizeLinear", side, 1.0) for side in sides]
    scale, centre = (graph.input(name, np.float32, ["batch", 1, width]) for name in ("scale", "centre"))
    return _Memory(
        sides[0], sides[1], scale, centre, graph.input("audible", np.float32, ["batch", "new_or_1", 1, "frames_or_1"])
    )


def _embed(graph: Graph, tokens: str) -> str:
    table = graph.weights["decoder.embed_tokens.weight"]
    if graph.bits >= 16:
        rows = graph("Gather", table.astype(f"float{graph.bits}"), tokens)
        return graph("Cast", rows, to=TensorProto.FLOAT)
    scale = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-12) / 127
    rows = graph("Gather", np.rint(table / scale).astype(np.int8), tokens)
    return graph("Mul", graph("Cast", rows, to=TensorProto.FLOAT), graph("Gather", scale, tokens))


def _attend_to_text(graph: Graph, x: str, layer: str, count: int, cache: Sequence[str], mask: str) -> tuple[str, ...]:
    x = graph.norm(x, f"{layer}.self_attn_layer_norm")
    query, key, value = (graph.heads(graph.linear(x, f"{layer}.self_attn.{part}_proj"), count) for part in "qkv")
    scores = [graph("MatMul", query, graph("Transpose", keys, perm=[0, 1, 3, 2])) for keys in (cache[0], key)]
    attention = graph("Softmax", graph("Add", graph("Concat", *scores, axis=3), mask))
    sizes = graph("Concat", *(graph("Shape", values, start=2, end=3) for values in (cache[1], value)), axis=0)
    old, new = graph.several("Split", 2, attention, sizes, axis=3)
    mixed = graph("Add", graph("MatMul", old, cache[1]), graph("MatMul", new, value))
    return graph.linear(graph.joined(mixed), f"{layer}.self_attn.out_proj"), key, value


def _attend_to_sound(graph: Graph, x: str, layer: str, count: int, memory: _Memory) -> tuple[str, str]:
    """The layer's result, and its attention: batch × new × head × frame."""
    name = f"{layer}.encoder_attn"
    to_keys, to_values = (graph.weights[f"{name}.{part}_proj.weight"] for part in "kv")
    width = len(to_keys)
    by_head = graph("Concat", graph("Shape", x, end=2), [count, -1], axis=0)

    def each_head(rows: str, size: int, matrices: Any) -> str:
        heads_first = graph("Transpose", graph("Reshape", rows, [-1, count, size]), perm=[1, 0, 2])
        product = graph("Transpose", graph("MatMul", heads_first, graph.halved(matrices)), perm=[1, 0, 2])
        return graph("Reshape", product, by_head)

    def times(rows: str, side: str, lowest: float) -> str:
        if graph.bits > 8:
            return graph("MatMul", rows, side)
        rows, peak = graph.as_bytes(rows, lowest)
        return graph("Mul", graph("MatMul", rows, side), peak)

    query = graph.linear(graph.norm(x, f"{name}_layer_norm"), f"{name}.q_proj")
    query = graph("Reshape", each_head(query, width // count, to_keys.reshape(count, -1, width)), [0, -1, width])
    # The centre would add the same to every frame's score, so it is left out here.
    flat = times(graph("Mul", query, memory.scale), memory.channels, -1)
    scores = graph("Reshape", flat, by_head)
    attention = graph("Softmax", graph("Add", scores, memory.audible))
    mixed = times(graph("Reshape", attention, graph("Shape", flat)), memory.frames, 0)
    mixed = graph("Add", graph("Mul", mixed, memory.scale), memory.centre)
    values = each_head(mixed, width, to_values.reshape(count, -1, width).transpose(0, 2, 1))
    values = graph.biased(graph("Reshape", values, [0, 0, width]), f"{name}.v_proj")
    return graph.linear(values, f"{name}.out_proj"), attention


def _predict(graph: Graph, x: str, generation: Any) -> None:
    """The likeliest text tokens with their log-probabilities, and the logits of the control tokens after them."""
    table, controls = graph.weights["proj_out.weight"], generation.eos_token_id + 1
    allowed = np.zeros(controls, np.float32)
    allowed[[token for token in generation.suppress_tokens or () if token < controls]] = NEVER
    logits = graph("Add", graph("MatMul", x, graph.matrix(table[:controls].T)), allowed)
    scores, tokens = graph.several("TopK", 2, graph("LogSoftmax", logits), [CANDIDATES])
    graph.output("candidates", tokens, np.int64, ["batch", "new", CANDIDATES])
    graph.output("scores", scores, np.float32, ["batch", "new", CANDIDATES])
    control = table[controls : generation.no_timestamps_token_id].T
    graph.output("controls", graph("MatMul", x, graph.halved(control)), np.float32, ["batch", "new", control.shape[1]])
