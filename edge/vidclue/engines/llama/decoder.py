"""A GGUF model that reads tokens and pictures, and never reads the same beginning twice."""

import ctypes
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from vidclue.engines.choosing import shared_length
from vidclue.engines.llama import runtime
from vidclue.engines.llama.vocabulary import Vocabulary
from vidclue.errors import ModelError

BATCH = 256
_SMALLEST_CONTEXT = 512
_ONLY_SEQUENCE = 0
_BOOKMARKS = 3
_SHORTEST_BOOKMARK = 32


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """An image's embeddings, a row for each token that it stands in for."""

    rows: NDArray[np.float32]
    feed: Callable[[int], int]
    """Has the decoder read them from a position on, and returns the next position."""


Item: TypeAlias = int | Picture


def token_count(items: Sequence[Item]) -> int:
    return sum(len(item.rows) if isinstance(item, Picture) else 1 for item in items)


@dataclass(frozen=True, slots=True)
class _Bookmark:
    """A copy of the cache after some tokens."""

    tokens: list[Item]
    state: "ctypes.Array[ctypes.c_uint8]"


class Decoder:
    """For one caller at a time."""

    def __init__(self, path: Path, longest: int, threads: int, gpu_layers: int) -> None:
        runtime.start()
        if not path.is_file():
            raise ModelError(f"{path}: there is no such GGUF file. Check the path in your profile.")
        params = llama_cpp.llama_model_default_params()
        params.n_gpu_layers = gpu_layers
        model = llama_cpp.llama_model_load_from_file(bytes(path), params)
        if not model:
            raise runtime.failure(path, "load this file", "Check that it is a whole GGUF language model.")
        self.path = path
        self.model = model
        self.threads = threads
        self.on_gpu = gpu_layers != 0
        self.vocabulary = Vocabulary(model)
        self.longest = min(longest, llama_cpp.llama_model_n_ctx_train(model))
        self.context = self._new_context(_SMALLEST_CONTEXT)
        self._items: list[Item] = []
        self._positions = [0]  # Where each item starts, then where the next one will.
        self._bookmarks: deque[_Bookmark] = deque(maxlen=_BOOKMARKS)

    def read(self, items: Sequence[Item], outputs: int = 1) -> NDArray[np.float32]:
        """The logits after each of the last `outputs` items, which are tokens."""
        self._make_room(token_count(items))
        self._rewind(items[:-outputs])
        logits = []
        tokens: list[int] = []
        for index in range(len(self._items), len(items)):
            item = items[index]
            if isinstance(item, Picture):
                self._positions.append(item.feed(self._positions[-1]))
                self._items.append(item)
                continue
            tokens.append(item)
            left = len(items) - index - 1
            if not left or len(tokens) == BATCH or isinstance(items[index + 1], Picture):
                logits += self._read_tokens(tokens, min(len(tokens), max(0, outputs - left)))
                tokens = []
        return np.stack(logits)

    def bookmark(self, tokens: list[Item]) -> None:
        """Keep the cache for a beginning that later prompts will share, whatever is read in between."""
        if len(tokens) < _SHORTEST_BOOKMARK or any(mark.tokens == tokens for mark in self._bookmarks):
            return
        self.read(tokens)
        self._bookmarks.append(_Bookmark(tokens, self._state()))

    def read_embeddings(self, rows: NDArray[np.float32], position: int) -> int:
        """A `Picture.feed` for models that read an image like so many tokens."""
        for start in range(0, len(rows), BATCH):
            part = rows[start : start + BATCH]
            embeddings = part.ctypes.data_as(ctypes.POINTER(ctypes.c_float))
            self._decode(llama_cpp.llama_batch(n_tokens=len(part), embd=embeddings, logits=_flags(len(part), 0)))
        return position + len(rows)

    def close(self) -> None:
        llama_cpp.llama_free(self.context)
        llama_cpp.llama_model_free(self.model)

    def _read_tokens(self, tokens: list[int], outputs: int) -> list[NDArray[np.float32]]:
        count, start = len(tokens), self._positions[-1]
        ids = (llama_cpp.llama_token * count)(*tokens)
        positions = (llama_cpp.llama_pos * count)(*range(start, start + count))
        self._decode(llama_cpp.llama_batch(n_tokens=count, token=ids, pos=positions, logits=_flags(count, outputs)))
        self._items += tokens
        self._positions += range(start + 1, start + count + 1)
        rows = (llama_cpp.llama_get_logits_ith(self.context, index) for index in range(count - outputs, count))
        return [np.ctypeslib.as_array(row, (self.vocabulary.size,)).copy() for row in rows]

    def _decode(self, batch: llama_cpp.llama_batch) -> None:
        if llama_cpp.llama_decode(self.context, batch):
            raise runtime.failure(self.path, "read the prompt", "Free some memory, or choose a smaller model.")

    def _rewind(self, wanted: Sequence[Item]) -> None:
        """Leave in the cache the longest beginning of `wanted` that is at hand."""
        kept = shared_length(self._items, wanted)
        for mark in self._bookmarks:
            if (shared := shared_length(mark.tokens, wanted)) > kept:
                self._forget()
                if llama_cpp.llama_state_seq_set_data(self.context, mark.state, len(mark.state), _ONLY_SEQUENCE):
                    self._items, self._positions = list(mark.tokens), list(range(len(mark.tokens) + 1))
                kept = min(shared, len(self._items))
        if llama_cpp.llama_memory_seq_rm(self._memory, _ONLY_SEQUENCE, self._positions[kept], -1):
            del self._items[kept:], self._positions[kept + 1 :]
        else:
            self._forget()  # A recurrent model cannot step back.

    def _forget(self) -> None:
        llama_cpp.llama_memory_clear(self._memory, False)
        self._items, self._positions = [], [0]

    @property
    def _memory(self) -> llama_cpp.llama_memory_t:
        memory: llama_cpp.llama_memory_t | None = llama_cpp.llama_get_memory(self.context)
        if not memory:
            raise ModelError(f"{self.path}: this model does not write text. Choose an instruction-tuned one.")
        return memory

    def _make_room(self, count: int) -> None:
        """Grow the cache when a prompt needs it, since a token takes up to 200 kB there."""
        if count > llama_cpp.llama_n_ctx(self.context):
            state = self._state()
            smaller, self.context = self.context, self._new_context(min(count + _SMALLEST_CONTEXT, self.longest))
            llama_cpp.llama_free(smaller)
            if not llama_cpp.llama_state_seq_set_data(self.context, state, len(state), _ONLY_SEQUENCE):
                self._forget()

    def _state(self) -> "ctypes.Array[ctypes.c_uint8]":
        size: int = llama_cpp.llama_state_seq_get_size(self.context, _ONLY_SEQUENCE)
        state = (ctypes.c_uint8 * size)()
        llama_cpp.llama_state_seq_get_data(self.context, state, len(state), _ONLY_SEQUENCE)
        return state

    def _new_context(self, size: int) -> llama_cpp.llama_context_p:
        params = llama_cpp.llama_context_default_params()
        params.n_ctx = size
        params.n_batch = params.n_ubatch = BATCH
        params.n_threads = params.n_threads_batch = self.threads
        params.op_offload = self.on_gpu
        context: llama_cpp.llama_context_p | None = llama_cpp.llama_init_from_model(self.model, params)
        if not context:
            raise runtime.failure(
                self.path, f"make room for {size} tokens", "Free some memory, or choose another model."
            )
        return context


def _flags(count: int, outputs: int) -> "ctypes.Array[ctypes.c_int8]":
    """Asks for the logits of the last `outputs` tokens in a batch."""
    return (ctypes.c_int8 * count)(*(index >= count - outputs for index in range(count)))
