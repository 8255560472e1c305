"""The LanguageModel role on llama.cpp."""

import codecs
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

import numpy as np

from vidclue.engines.choosing import shared_length, weigh
from vidclue.engines.llama.chat import Chat
from vidclue.engines.llama.decoder import Decoder, Item, token_count
from vidclue.engines.roles import Prompt
from vidclue.errors import InputError, ModelError
from vidclue.records import Image

_REMEMBERED_IMAGE_TOKENS = 8192


class Eye(Protocol):
    """The vision half of a VLM."""

    def look(self, image: Image) -> list[Item]:
        """The image as the decoder reads it: its embeddings between the tokens that announce them."""

    def close(self) -> None: ...


class LlamaModel:
    """Thread-safe. Callers take turns token by token, so a reply that is left unfinished blocks nobody."""

    def __init__(self, decoder: Decoder, make_eye: Callable[[Decoder], Eye] | None) -> None:
        self.decoder = decoder
        self._chat = Chat(decoder)
        self.eye = make_eye(decoder) if make_eye else None
        self._seen: OrderedDict[tuple[object, ...], list[Item]] = OrderedDict()
        self._lock = threading.Lock()
        self._closed = False

    def generate(self, prompt: Prompt, max_tokens: int) -> Iterator[str]:
        # A space belongs to the token after it, so a lead must not end on one.
        prompt, spaced = replace(prompt, lead=prompt.lead.rstrip(" ")), prompt.lead.endswith(" ")
        with self._turn():
            items = self.encode(prompt)
            self._prepare(prompt, items, max_tokens)
        vocabulary = self.decoder.vocabulary
        characters = codecs.getincrementaldecoder("utf-8")(errors="replace")
        trim = spaced or not prompt.lead
        for _ in range(max_tokens):
            with self._turn():
                token = int(self.decoder.read(items).argmax())
                if vocabulary.ends_reply(token):
                    return
                piece = characters.decode(vocabulary.decode(token))
            items.append(token)
            if piece := piece.lstrip() if trim else piece:
                trim = False
                yield piece

    def choose(self, prompt: Prompt, replies: Sequence[str]) -> list[float]:
        if not replies:
            return []
        with self._turn():
            pictures = self._look(prompt.images)
            chats = [self._chat.encode(prompt, pictures, reply) for reply in replies]
            self._prepare(prompt, max(chats, key=len), 0)
            return weigh(chats, self._odds)

    def encode(self, prompt: Prompt) -> list[Item]:
        return self._chat.encode(prompt, self._look(prompt.images))

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._closed = True
                self._seen.clear()
                if self.eye:
                    self.eye.close()
                self.decoder.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise ModelError(f"{self.decoder.path}: this model was closed while it was in use. Ask again.")
            yield

    def _prepare(self, prompt: Prompt, items: list[Item], reply_length: int) -> None:
        needed = token_count(items) + reply_length
        if needed > self.decoder.longest:
            raise InputError(
                f"The prompt and its reply need {needed} tokens, but {self.decoder.path} has room for "
                f"{self.decoder.longest}. Shorten the question, or raise language.context."
            )
        if prompt.system or prompt.examples:
            bare = self._chat.encode(Prompt("", prompt.system, prompt.examples))
            self.decoder.bookmark(items[: shared_length(items, bare)])

    def _odds(self, start: Sequence[Item], following: Sequence[Item]) -> list[float]:
        logits = self.decoder.read(start)[0].astype(np.float64)
        weights = np.exp(logits - logits.max())
        return [float(share) for share in weights[np.array(following)] / weights.sum()]

    def _look(self, images: Sequence[Image]) -> list[Item]:
        items: list[Item] = []
        for image in map(np.ascontiguousarray, images):
            if self.eye is None:
                raise ModelError(f"{self.decoder.path}: this model cannot look at pictures. Choose a VLM.")
            key = (image.shape, hashlib.sha256(image.data).digest())
            self._seen[key] = self._seen.pop(key) if key in self._seen else self.eye.look(image)
            items += self._seen[key]
        while sum(map(token_count, self._seen.values())) > _REMEMBERED_IMAGE_TOKENS:
            self._seen.popitem(last=False)
        return items
