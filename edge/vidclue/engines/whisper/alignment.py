"""From tokens, and where the decoder listened for each, to timed words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from vidclue.engines.speech import Word, join_pieces
from vidclue.engines.whisper.search import Hypothesis

FRAME_SECONDS = 0.02
_SMOOTHING = 7


def timed_words(hypothesis: Hypothesis, tokenizer: Tokenizer, seconds: float) -> list[Word]:
    frames = max(_SMOOTHING, int(seconds / FRAME_SECONDS))
    times = [frame * FRAME_SECONDS for frame in _peaks([row[:frames] for row in hypothesis.attention])]
    stream = DecodeStream(skip_special_tokens=True)
    # A character may take several tokens, and comes out with its last.
    pieces = [(stream.step(tokenizer, token), time) for token, time in zip(hypothesis.tokens, times, strict=True)]
    return join_pieces([Word(time, time, text) for text, time in pieces if text])


def _peaks(attention: Sequence[NDArray[np.float32]]) -> list[int]:
    """A frame for each token, never going back, that together gather the most attention."""
    kernel = np.hanning(_SMOOTHING + 2)[1:-1]
    totals, best = [], np.zeros(len(attention[0]))
    for row in attention:
        totals.append(best + np.sqrt(np.convolve(row, kernel, "same")))
        best = np.maximum.accumulate(totals[-1])
    peaks = [len(best) - 1]
    for total in reversed(totals):
        peaks.append(int(total[: peaks[-1] + 1].argmax()))
    return peaks[:0:-1]
