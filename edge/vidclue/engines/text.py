"""The text encoder."""

from collections.abc import Sequence

import numpy as np

from vidclue.catalog import Model, find_model
from vidclue.engines.bert import Bert
from vidclue.engines.session import Sessions
from vidclue.profile import Profile
from vidclue.records import Vector


class BertTextEncoder:
    """A text longer than the model's window gets the mean of its windows, so that no part of it is left out."""

    def __init__(self, model: Model, sessions: Sessions) -> None:
        self._bert = Bert(model, sessions)

    def embed_queries(self, texts: Sequence[str]) -> Vector:
        return self._embed(self._bert.settings["query_prefix"], texts)

    def embed_passages(self, texts: Sequence[str]) -> Vector:
        return self._embed(self._bert.settings["passage_prefix"], texts)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Vector:
        outputs = self._bert.run([self._bert.windows(self._bert.tokenize(prefix + text)) for text in texts])
        vectors = np.array([np.mean(windows, axis=0) for windows in outputs], np.float32)
        vectors = vectors.reshape(len(texts), self._bert.settings["width"])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


def load_text(profile: Profile, sessions: Sessions) -> BertTextEncoder:
    return BertTextEncoder(find_model(profile.models.text, "text"), sessions)
