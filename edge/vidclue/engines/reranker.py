"""The cross-encoder that says how much a passage bears on a question."""

from collections.abc import Sequence

import numpy as np

from vidclue.catalog import Model, find_model
from vidclue.engines.bert import Bert
from vidclue.engines.session import Sessions
from vidclue.profile import Profile


class BertReranker:
    def __init__(self, model: Model, sessions: Sessions) -> None:
        self._bert = Bert(model, sessions)
        self.is_multilingual = self._bert.is_multilingual

    def score(self, question: str, passages: Sequence[str]) -> list[float]:
        asked = self._bert.tokenize(question)
        outputs = self._bert.run([self._bert.windows(self._bert.tokenize(passage), asked) for passage in passages])
        return [float(np.max(windows)) for windows in outputs]


def load_reranker(profile: Profile, sessions: Sessions) -> BertReranker:
    return BertReranker(find_model(profile.models.reranker, "reranker"), sessions)
