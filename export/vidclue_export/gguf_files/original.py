"""Run the original decoder: for its predictions, and to see which weights matter."""

import pydoc_data.topics
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from vidclue.folders import shipped_folder
from vidclue_export.gguf_files.decoder import tensor_name


def predictions(body: Any, head: torch.nn.Linear, tokens: list[int]) -> NDArray[np.int64]:
    """The likeliest token after each of `tokens`."""
    with torch.no_grad():
        return torch.nn.functional.linear(_hidden_states(body, tokens), head.weight.float()).argmax(-1).numpy()


def calibration_text() -> str:
    """Speech and technical writing, and none of the text on which exports are checked."""
    narration = (shipped_folder("samples") / "tour.txt").read_text(encoding="utf-8")
    manual = (
        " ".join(pydoc_data.topics.topics[topic].split())[:600] for topic in ("exceptions", "objects", "floating")
    )
    return "\n\n".join([narration, *manual])


def importance(body: Any, tokens: list[int]) -> dict[str, NDArray[np.float32]]:
    """The mean square of each input of each matrix, by its name in the GGUF file."""
    squares = {}

    def note(name: str, _: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        squares[tensor_name(body, f"{name}.weight")] = inputs[0][0].square().mean(0).numpy()

    with ExitStack() as hooks:
        for name, module in body.named_modules():
            if isinstance(module, torch.nn.Linear):
                hooks.enter_context(module.register_forward_pre_hook(partial(note, name)))
        _hidden_states(body, tokens)
    return squares


def _hidden_states(body: Any, tokens: list[int]) -> torch.Tensor:
    with torch.no_grad(), _in_full_precision(body):
        embeddings = body.embed_tokens(torch.tensor([tokens])).float()
        states: torch.Tensor = body(inputs_embeds=embeddings, use_cache=False).last_hidden_state[0]
        return states


@contextmanager
def _in_full_precision(body: Any) -> Iterator[None]:
    """Widen each layer only while it runs. The whole of a 16-bit model in float32 would not fit in a laptop."""
    stored = [(parameter, parameter.data) for parameter in body.layers.parameters()]

    def widen(layer: torch.nn.Module, _: object) -> None:
        layer.float()

    def restore(*_: object) -> None:
        for parameter, data in stored:
            parameter.data = data

    with ExitStack() as hooks:
        for layer in body.layers:
            hooks.enter_context(layer.register_forward_pre_hook(widen))
            hooks.enter_context(layer.register_forward_hook(restore))
        yield
