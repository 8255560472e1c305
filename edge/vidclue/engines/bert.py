"""What the BERT-style models share: tokens, windows over long texts, and batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from vidclue.catalog import Model
from vidclue.engines.session import Sessions
from vidclue.engines.tokenizer import load_tokenizer

_LONGEST_QUESTION = 96
_BATCH_TOKENS = 768
"""Beyond this, a batch outgrows the processor's cache and gains nothing."""
_MOST_PADDING = 0.15
_MOST_ENGLISH_TOKENS = 100_000
"""English models know 30,000 to 50,000 tokens, and those of many languages 105,000 to 250,000."""


@dataclass(frozen=True, slots=True)
class Window:
    """Tokens `start` to `end` of a text, framed for the model, where they stand from position `offset`."""

    ids: list[int]
    start: int
    end: int
    offset: int
    second_segment: int
    """The position from which tokens have type 1."""

    @property
    def positions(self) -> slice:
        return slice(self.offset, self.offset + self.end - self.start)


class Bert:
    def __init__(self, model: Model, sessions: Sessions) -> None:
        self.settings = model.settings()
        self._tokenizer = load_tokenizer(model)
        self._session = sessions.open(model, "model.onnx")
        self._crew = sessions.crew

    @property
    def is_multilingual(self) -> bool:
        return bool(self._tokenizer.get_vocab_size() > _MOST_ENGLISH_TOKENS)

    def tokenize(self, text: str) -> Encoding:
        return self._tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False)

    def windows(self, tokens: Encoding, question: Encoding | None = None) -> list[Window]:
        """Cover a text with windows that overlap by a third. Each starts with the question, if there is one."""
        before, after = self.settings["opening"], self.settings["closing"]
        if question is not None:
            before = before + question.ids[: min(_LONGEST_QUESTION, self.settings["max_tokens"] // 3)]
            before += self.settings["separator"]
        ids = tokens.ids
        room = self.settings["max_tokens"] - len(before) - len(after)
        overlap = room // 3
        windows = []
        for start in range(0, max(1, len(ids) - overlap), room - overlap):
            end = min(start + room, len(ids))
            framed = before + ids[start:end] + after
            windows.append(Window(framed, start, end, len(before), len(framed) if question is None else len(before)))
        return windows

    def run(self, texts: Sequence[Sequence[Window]]) -> list[list[NDArray[np.float32]]]:
        """The model's output for each window of each text."""
        windows = [window for text in texts for window in text]
        started = [
            (batch, self._crew.hand_over(partial(self._run_batch, [windows[index] for index in batch])))
            for batch in _batches([len(window.ids) for window in windows])
        ]
        outputs = {index: row for batch, result in started for index, row in zip(batch, result(), strict=True)}
        in_order = (outputs[index] for index in range(len(windows)))
        return [[next(in_order) for _ in text] for text in texts]

    def _run_batch(self, windows: Sequence[Window]) -> NDArray[np.float32]:
        ids = np.full((len(windows), max(len(window.ids) for window in windows)), self.settings["padding"], np.int64)
        mask, types = np.zeros_like(ids), np.zeros_like(ids)
        for row, window in enumerate(windows):
            ids[row, : len(window.ids)] = window.ids
            mask[row, : len(window.ids)] = 1
            types[row, window.second_segment : len(window.ids)] = 1
        inputs = {"input_ids": ids, "attention_mask": mask}
        if self.settings["token_types"]:
            inputs["token_type_ids"] = types
        return self._session.run(inputs)[0]


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Group indices by length, so that little time goes on padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        if batch and (length * (len(batch) + 1) > _BATCH_TOKENS or lengths[batch[0]] < (1 - _MOST_PADDING) * length):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
