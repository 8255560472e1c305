"""The tagger, which finds the names in a text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from vidclue.catalog import Model, find_model
from vidclue.engines.bert import Bert, Window
from vidclue.engines.roles import Name
from vidclue.engines.session import Sessions
from vidclue.engines.words import words_of
from vidclue.profile import Profile

_KINDS = {"PER": "person", "ORG": "organisation", "LOC": "place"}


class BertTagger:
    def __init__(self, model: Model, sessions: Sessions) -> None:
        self._bert = Bert(model, sessions)

    def tag(self, texts: Sequence[str]) -> list[list[Name]]:
        tokens = [self._bert.tokenize(text) for text in texts]
        windows = [self._bert.windows(text) for text in tokens]
        labels = map(_token_labels, windows, self._bert.run(windows))
        return list(map(self._names, texts, tokens, labels))

    def _names(self, text: str, tokens: Encoding, labels: NDArray[np.intp]) -> list[Name]:
        """Join words into names. A word has the label of its first token, as in training."""
        words = words_of(text, tokens)
        names: list[Name] = []
        previous = "O"
        for label, start, end in zip(labels[words.first_token], words.start.tolist(), words.end.tolist(), strict=True):
            position, _, tag = self._bert.settings["labels"][label].rpartition("-")
            if tag != "O":
                if tag == previous and (position != "B" or start == names[-1].end):
                    start = names.pop().start
                names.append(Name(start, end, _KINDS.get(tag, "thing")))
            previous = tag
        return [name for name in names if any(map(str.isalnum, text[name.start : name.end]))]


def _token_labels(windows: Sequence[Window], outputs: Sequence[NDArray[np.float32]]) -> NDArray[np.intp]:
    """Where windows overlap, each labels the half that it sees with more context."""
    labels = np.zeros(windows[-1].end, np.intp)
    covered = 0
    for window, logits in zip(windows, outputs, strict=True):
        skipped = (covered - window.start) // 2
        labels[window.start + skipped : window.end] = logits[window.positions][skipped:].argmax(axis=1)
        covered = window.end
    return labels


def load_tagger(profile: Profile, sessions: Sessions) -> BertTagger:
    return BertTagger(find_model(profile.models.tagger, "tagger"), sessions)
