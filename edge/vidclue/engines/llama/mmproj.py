"""The vision tower of any VLM that llama.cpp knows, from its mmproj file."""

import ctypes
import weakref
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from llama_cpp import mtmd_cpp as mtmd
from numpy.typing import NDArray

from vidclue.engines.llama import runtime
from vidclue.engines.llama.decoder import BATCH, Decoder, Item, Picture
from vidclue.errors import ModelError
from vidclue.records import Image


class MmprojEye:
    def __init__(self, path: Path, decoder: Decoder) -> None:
        if not path.is_file():
            raise ModelError(f"{path}: there is no such mmproj file. Check language.mmproj.")
        mtmd.mtmd_helper_log_set(runtime.record, None)
        params = mtmd.mtmd_context_params_default()
        params.use_gpu = decoder.on_gpu
        params.n_threads = decoder.threads
        params.print_timings = params.warmup = False
        handle = mtmd.mtmd_init_from_file(bytes(path), decoder.model, params)
        if not handle:
            raise runtime.failure(path, "load this vision file", f"Check that it belongs to {decoder.path.name}.")
        self._path = path
        self._handle = handle
        self._decoder = decoder

    def look(self, image: Image) -> list[Item]:
        height, width, _ = image.shape
        bitmap: Any = mtmd.mtmd_bitmap_init(width, height, image.ctypes.data_as(ctypes.POINTER(ctypes.c_uint8)))
        chunks: Any = mtmd.mtmd_input_chunks_init()
        try:
            parts = (ctypes.POINTER(mtmd.mtmd_input_part) * 1)(ctypes.pointer(mtmd.mtmd_input_part(bitmap=bitmap)))
            self._check(mtmd.mtmd_tokenize_from_parts(self._handle, chunks, parts, 1, False))
            count = mtmd.mtmd_input_chunks_size(chunks)
            return [item for index in range(count) for item in self._items(mtmd.mtmd_input_chunks_get(chunks, index))]
        finally:
            mtmd.mtmd_input_chunks_free(chunks)
            mtmd.mtmd_bitmap_free(bitmap)

    def close(self) -> None:
        mtmd.mtmd_free(self._handle)

    def _items(self, chunk: Any) -> list[Item]:
        size = mtmd.mtmd_input_chunk_get_n_tokens(chunk)
        if mtmd.mtmd_input_chunk_get_type(chunk) == mtmd.MTMD_INPUT_CHUNK_TYPE_TEXT:
            tokens: Any = mtmd.mtmd_input_chunk_get_tokens_text(chunk, ctypes.pointer(ctypes.c_size_t()))
            return list(tokens[:size])
        self._check(mtmd.mtmd_encode_chunk(self._handle, chunk))
        output: Any = mtmd.mtmd_get_output_embd(self._handle)
        rows = np.ctypeslib.as_array(output, (size, llama_cpp.llama_model_n_embd_inp(self._decoder.model))).copy()
        layout: Any = mtmd.mtmd_input_chunk_get_placeholder(chunk)  # The chunk without its pixels.
        picture = Picture(rows, lambda position: self._feed(layout, rows, position))
        weakref.finalize(picture.feed, mtmd.mtmd_input_chunk_free, layout)
        return [picture]

    def _feed(self, layout: Any, rows: NDArray[np.float32], position: int) -> int:
        """llama.cpp knows how each family of models numbers and masks the rows of an image."""
        end = llama_cpp.llama_pos()
        embeddings: Any = rows.ctypes.data_as(ctypes.POINTER(ctypes.c_float))
        no_callback: Any = mtmd.mtmd_helper_post_decode_callback()
        self._check(
            mtmd.mtmd_helper_decode_image_chunk(
                self._handle,
                self._decoder.context,
                layout,
                embeddings,
                position,
                0,
                BATCH,
                ctypes.pointer(end),
                no_callback,
                ctypes.c_void_p(),
            )
        )
        return end.value

    def _check(self, status: int) -> None:
        if status:
            raise runtime.failure(self._path, "read a picture", "Check that this is the mmproj of a vision model.")
