"""Finish a GGUF file with its tensors."""

from collections.abc import Mapping

import numpy as np
import torch
from gguf import GGUFWriter


def write_tensors(writer: GGUFWriter, tensors: Mapping[str, torch.Tensor], exact: tuple[str, ...] = ()) -> None:
    """Matrices are stored in 16 bits; vectors, and the tensors named in `exact`, in 32.

    Tensors are converted one at a time, so that memory never holds a second copy of the model.
    """
    kinds = {
        name: np.dtype(np.float32 if tensor.ndim == 1 or name in exact else np.float16)
        for name, tensor in tensors.items()
    }
    for name, tensor in tensors.items():
        writer.add_tensor_info(name, tuple(tensor.shape), kinds[name], tensor.numel() * kinds[name].itemsize)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, tensor in tensors.items():
            writer.write_tensor_data(tensor.detach().to(getattr(torch, kinds[name].name)).contiguous().numpy())
    finally:
        writer.close()
