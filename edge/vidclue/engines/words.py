"""Where the words of a tokenized text begin and end."""

import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding


@dataclass(frozen=True, slots=True)
class Words:
    """For each word, its first and last token, and its range of characters. Punctuation counts as a word."""

    first_token: NDArray[np.intp]
    last_token: NDArray[np.intp]
    start: NDArray[np.intp]
    end: NDArray[np.intp]


def words_of(text: str, tokens: Encoding) -> Words:
    rows: list[list[int]] = []
    for index, (start, end) in enumerate(tokens.offsets):
        piece = text[start:end]
        if not piece.strip():
            continue
        start += len(piece) - len(piece.lstrip())
        if rows and (start < rows[-1][3] or (start == rows[-1][3] and _joined(text[start - 1], text[start]))):
            rows[-1][1], rows[-1][3] = index, end
        else:
            rows.append([index, index, start, end])
    return Words(*np.array(rows, np.intp).reshape(-1, 4).T)


def _joined(before: str, after: str) -> bool:
    return _in_word(before) and _in_word(after)


def _in_word(character: str) -> bool:
    """Letters, digits and their accents, but not in the scripts that are written without spaces."""
    category = unicodedata.category(character)
    return category[0] == "M" or (category[0] in "LN" and unicodedata.east_asian_width(character) != "W")
