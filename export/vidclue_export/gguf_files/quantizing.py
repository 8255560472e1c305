"""Quantize a 16-bit GGUF decoder with llama.cpp."""

import ctypes
from collections.abc import Mapping
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from vidclue.engines.hardware import usable_cores
from vidclue.engines.llama import runtime

# IQ4_XS, because x86 reads prompts faster in it than in Q4_0, straight from the mapped file, and it is the closer fit.
FILE_TYPES = {8: llama_cpp.LLAMA_FTYPE_MOSTLY_Q8_0, 4: llama_cpp.LLAMA_FTYPE_MOSTLY_IQ4_XS}


def quantize(source: Path, target: Path, bits: int, importance: Mapping[str, NDArray[np.float32]]) -> None:
    """`importance` has, by tensor name, the mean square of each input. Rounding then spares the weights that matter."""
    runtime.start()
    params = llama_cpp.llama_model_quantize_default_params()
    params.ftype = FILE_TYPES[bits]
    params.nthread = usable_cores()
    entries = (llama_cpp.llama_model_imatrix_data * (len(importance) + 1))()  # An empty entry ends the list.
    for entry, (name, squares) in zip(entries, importance.items(), strict=False):
        entry.name, entry.size = name.encode(), len(squares)
        entry.data = squares.ctypes.data_as(ctypes.POINTER(ctypes.c_float))
    params.imatrix = entries if importance else None
    if llama_cpp.llama_model_quantize(bytes(source), bytes(target), ctypes.pointer(params)):
        raise runtime.failure(target, f"quantize it to {bits} bits", "Check the free space, or export with more bits.")
