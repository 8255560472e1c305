"""Whisper's encoder: the spectrogram of 30 seconds in, the memory that the decoder attends to out."""

from typing import Any

import numpy as np

from vidclue_export.whisper_files.graph import Graph

_GELU_LOWEST = -0.17


def build_encoder(graph: Graph, config: Any) -> None:
    weights, frames = graph.weights, config.max_source_positions
    x = graph.input("spectrogram", np.float32, [1, config.num_mel_bins, 2 * frames])
    for layer, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        kernel = graph.halved(weights[f"{layer}.weight"])
        x = graph("Gelu", graph("Conv", x, kernel, weights[f"{layer}.bias"], pads=[1, 1], strides=[stride]))
    x = graph("Add", graph("Transpose", x, perm=[0, 2, 1]), graph.halved(weights["encoder.embed_positions.weight"]))
    for index in range(config.encoder_layers):
        layer = f"encoder.layers.{index}"
        x = graph("Add", x, _attention(graph, graph.norm(x, f"{layer}.self_attn_layer_norm"), layer, config))
        (wide,) = _project(graph, graph.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        x = graph("Add", x, *_project(graph, graph("Gelu", wide), f"{layer}.fc2", lowest=_GELU_LOWEST))
    graph.output("memory", graph.norm(x, "encoder.layer_norm"), np.float32, [1, frames, config.d_model])


def _attention(graph: Graph, x: str, layer: str, config: Any) -> str:
    count = config.encoder_attention_heads
    query, key, value = _project(graph, x, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
    scores = graph("MatMul", graph.heads(query, count), graph.heads(key, count, (0, 2, 3, 1)))
    mixed = graph("MatMul", graph("Softmax", scores), graph.heads(value, count))
    return _project(graph, graph.joined(mixed), f"{layer}.self_attn.out_proj")[0]


def _project(graph: Graph, x: str, *layers: str, lowest: float = -1) -> list[str]:
    """Linear layers on one input. With 8 bits they multiply in integers: 1,500 rows make that the main cost."""
    if graph.bits != 8:
        return [graph.linear(x, layer) for layer in layers]
    rows, peak = graph.as_bytes(x, lowest)
    results = []
    for layer in layers:
        matrix = graph.weights[f"{layer}.weight"].T
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / 127
        columns = graph("DequantizeLinear", np.rint(matrix / scale).astype(np.int8), scale, axis=1)
        results.append(graph.biased(graph("Mul", graph("MatMul", rows, columns), peak), layer))
    return results
