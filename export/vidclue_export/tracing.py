"""From a transformers checkpoint to an ONNX graph and its tokenizer."""

import io
import shutil
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers

from vidclue.errors import ModelError

transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]


def trace(
    module: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    dynamic_axes: Mapping[str, Mapping[int, str]],
) -> onnx.ModelProto:
    """Record `module(*inputs.values())` as a graph of under 2 GB, with float32 weights."""
    buffer = io.BytesIO()
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        # The tracing exporter is several times quicker than the dynamo one, and these graphs have no branches.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=dynamic_axes,
            opset_version=20,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def load_checkpoint(model_class: Any, source: Path, dtype: torch.dtype | str = torch.float32) -> Any:
    """Load a transformers model, with attention spelled out in operators that every runtime fuses."""
    model, report = model_class.from_pretrained(
        source, dtype=dtype, attn_implementation="eager", output_loading_info=True
    )
    # transformers fills in missing weights at random, and a parity check would agree with them.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ModelError(f"{source}: the checkpoint has no weights for {missing[0]}. Name one trained for this role.")
    return model.eval()


def load_tokenizer(source: Path) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    # Without its files, transformers makes one that knows no words.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"{source}: the tokenizer's files are missing. Save the tokenizer beside the weights.")
    return tokenizer


def save_tokenizer(tokenizer: Any, folder: Path) -> None:
    """As `tokenizer.json`. Padding and length are left to the engine."""
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def save_graph(model: onnx.ModelProto, path: Path) -> None:
    """Keep the weights in a file of their own, which runtimes map into memory instead of parsing."""
    onnx.save(model, path, save_as_external_data=True, location=f"{path.name}.data")
    # onnx makes that file readable by its owner alone, unlike the rest of a model.
    shutil.copymode(path, path.with_name(f"{path.name}.data"))
