"""A loaded model's tokenizer."""

import ctypes

import llama_cpp


class Vocabulary:
    def __init__(self, model: llama_cpp.llama_model_p) -> None:
        handle = llama_cpp.llama_model_get_vocab(model)
        assert handle is not None
        self._handle = handle
        self.size = llama_cpp.llama_vocab_n_tokens(handle)
        self.bos: int = llama_cpp.llama_vocab_bos(handle)
        self.eos: int = llama_cpp.llama_vocab_eos(handle)
        self.wants_bos = llama_cpp.llama_vocab_get_add_bos(handle)

    def encode(self, text: str, *, control: bool = False) -> list[int]:
        """Only with `control` does the spelling of a control token become that token."""
        data = text.encode(errors="replace")
        tokens = (llama_cpp.llama_token * (3 * len(data) + 3))()  # SentencePiece spells a space in three bytes.
        count = llama_cpp.llama_tokenize(self._handle, data, len(data), tokens, len(tokens), False, control)
        return list(tokens[:count])

    def decode(self, token: int) -> bytes:
        """What a token adds to a reply, which may be part of a character. A control token adds nothing."""
        buffer = ctypes.create_string_buffer(len(llama_cpp.llama_vocab_get_text(self._handle, token)) + 1)
        length = llama_cpp.llama_token_to_piece(self._handle, token, buffer, len(buffer), 0, False)
        return buffer.raw[:length]

    def spelling(self, token: int) -> str:
        if token == llama_cpp.LLAMA_TOKEN_NULL:
            return ""
        return str(llama_cpp.llama_vocab_get_text(self._handle, token), errors="replace")

    def is_control(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_control(self._handle, token))

    def ends_reply(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self._handle, token))
