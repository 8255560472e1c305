"""CLIP and SigLIP: pictures and texts in one space."""

import string
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidclue.catalog import Model, find_model
from vidclue.engines.lazy import Lazy
from vidclue.engines.session import Session, Sessions
from vidclue.profile import Profile
from vidclue.records import Image, Vector

_TRIANGLE = np.array([1, 3, 3, 1], np.float32) / 8


class TwoTowerEncoder:
    """Each tower takes one item a call: on a processor a batch is no faster, and a fixed shape is."""

    def __init__(self, model: Model, sessions: Sessions) -> None:
        self._settings = model.settings()
        self.scale: float = self._settings["scale"]
        self.bias: float = self._settings["bias"]
        self._image_tower = Lazy(lambda: sessions.open(model, "image.onnx"))
        self._text_tower = Lazy(lambda: sessions.open(model, "text.onnx", prefer="onnxruntime"))
        self._tokenizer = Lazy(lambda: _load_tokenizer(model))

    def embed_images(self, images: Sequence[Image]) -> Vector:
        return self._embed(self._image_tower, "pixels", [self._fit(image) for image in images])

    def embed_texts(self, texts: Sequence[str]) -> Vector:
        return self._embed(self._text_tower, "input_ids", [self._token_ids(text) for text in texts])

    def _embed(self, tower: Lazy[Session], name: str, items: Sequence[NDArray[Any]]) -> Vector:
        vectors = np.empty((len(items), self._settings["width"]), np.float32)
        for row, item in enumerate(items):
            vectors[row] = tower().run({name: item[None]})[0]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _fit(self, image: Image) -> NDArray[Any]:
        import cv2  # A search by text does not need it, and it is slow to import.

        if self._settings["crop"]:
            square = min(image.shape[:2])
            top, left = ((length - square) // 2 for length in image.shape[:2])
            image = image[top : top + square, left : left + square]
        side = self._settings["side"]
        # Averaging to twice the size and then filtering matches the antialiasing that the models were trained with.
        # A plain area resize is sharper, and costs as much agreement as quantization does.
        doubled = cv2.resize(image, (2 * side, 2 * side), interpolation=cv2.INTER_AREA)
        return np.ascontiguousarray(cv2.sepFilter2D(doubled, -1, _TRIANGLE, _TRIANGLE, anchor=(1, 1))[::2, ::2])

    def _token_ids(self, text: str) -> NDArray[np.int64]:
        """As in training: in lower case, closed by the end token, and padded to the full length."""
        text = text.encode(errors="replace").decode().lower()
        if self._settings["strip_punctuation"]:
            text = text.translate(str.maketrans("", "", string.punctuation))
        opening, closing, length = (self._settings[key] for key in ("opening", "closing", "max_tokens"))
        ids = (opening + self._tokenizer()(" ".join(text.split())))[: length - len(closing)] + closing
        return np.array(ids + [self._settings["padding"]] * (length - len(ids)), np.int64)


def _load_tokenizer(model: Model) -> Callable[[str], list[int]]:
    # SentencePiece loads SigLIP 2's 256,000 pieces many times faster than `tokenizers` does.
    if model.has("tokenizer.model"):
        from sentencepiece import SentencePieceProcessor

        encode: Callable[[str], list[int]] = SentencePieceProcessor(
            model_proto=model.path("tokenizer.model").read_bytes()
        ).encode
        return encode
    from vidclue.engines.tokenizer import load_tokenizer

    tokenizer = load_tokenizer(model)
    return lambda text: list(tokenizer.encode(text, add_special_tokens=False).ids)


def load_image_text(profile: Profile, sessions: Sessions) -> TwoTowerEncoder:
    return TwoTowerEncoder(find_model(profile.models.image_text, "image_text"), sessions)
