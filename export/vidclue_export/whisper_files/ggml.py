"""Whisper in the file format of whisper.cpp."""

import re
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np
from gguf import GGML_QUANT_VERSION, GGMLQuantizationType, LlamaFileType, quantize
from gguf.vocab import bytes_to_unicode
from numpy.typing import NDArray

from vidclue.catalog import Bits
from vidclue_export.whisper_files.checkpoint import Checkpoint

_MAGIC = 0x67676D6C
_TYPES = {
    16: (LlamaFileType.MOSTLY_F16, GGMLQuantizationType.F16),
    8: (LlamaFileType.MOSTLY_Q8_0, GGMLQuantizationType.Q8_0),
    4: (LlamaFileType.MOSTLY_Q4_0, GGMLQuantizationType.Q4_0),
}
# From the names of transformers to those of OpenAI, applied in order.
_RENAMES = (
    (r"\.layers\.", ".blocks."),
    (r"self_attn", "attn"),
    (r"encoder_attn", "cross_attn"),
    (r"attn_layer_norm", "attn_ln"),
    (r"final_layer_norm", "mlp_ln"),
    (r"q_proj", "query"),
    (r"k_proj", "key"),
    (r"v_proj", "value"),
    (r"out_proj", "out"),
    (r"fc1", "mlp.0"),
    (r"fc2", "mlp.2"),
    (r"encoder\.layer_norm", "encoder.ln_post"),
    (r"decoder\.layer_norm", "decoder.ln"),
    (r"embed_positions\.weight", "positional_embedding"),
    (r"embed_tokens", "token_embedding"),
)


def write_ggml(path: Path, checkpoint: Checkpoint, bits: Bits) -> None:
    config, filters = checkpoint.model.config, checkpoint.filters
    # whisper.cpp fails on 32-bit files, and the checkpoints were trained in 16.
    file_type, matrix_type = _TYPES[min(bits, 16)]
    sizes = [config.vocab_size]
    sizes += [config.max_source_positions, config.d_model, config.encoder_attention_heads, config.encoder_layers]
    sizes += [config.max_target_positions, config.d_model, config.decoder_attention_heads, config.decoder_layers]
    byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
    # The control tokens are left out: whisper.cpp numbers them itself.
    tokens = checkpoint.tokenizer.convert_ids_to_tokens(range(checkpoint.model.generation_config.eos_token_id))
    with path.open("wb") as file:
        _write_integers(file, _MAGIC, *sizes, config.num_mel_bins, 1000 * GGML_QUANT_VERSION + file_type)
        _write_integers(file, *filters.shape)
        file.write(filters.tobytes())
        _write_integers(file, len(tokens))
        for token in tokens:
            _write_integers(file, len(token))
            file.write(bytes(byte_of[character] for character in token))
        for name, tensor in checkpoint.weights.items():
            if name != "proj_out.weight":
                _write_tensor(file, name, tensor, matrix_type)


def _write_tensor(file: BinaryIO, name: str, tensor: NDArray[np.float32], matrix_type: GGMLQuantizationType) -> None:
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)
    if tensor.ndim == 1 or name.endswith("positional_embedding"):
        kind = GGMLQuantizationType.F32
    else:
        kind = GGMLQuantizationType.F16 if ".conv" in name else matrix_type
    shape = (*tensor.shape, 1) if re.search(r"conv\d\.bias", name) else tensor.shape
    _write_integers(file, len(shape), len(name), kind, *reversed(shape))
    file.write(name.encode())
    file.write(quantize(tensor, kind).tobytes())


def _write_integers(file: BinaryIO, *values: int) -> None:
    file.write(struct.pack(f"<{len(values)}i", *values))
