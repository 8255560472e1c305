"""Whisper on ONNX graphs: encode each clip, settle its language, then decode the clips together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from vidclue.catalog import Model
from vidclue.engines.lazy import Lazy
from vidclue.engines.session import Request, Sessions
from vidclue.engines.speech import Heard, check_language, hint
from vidclue.engines.tokenizer import load_tokenizer
from vidclue.engines.whisper.alignment import timed_words
from vidclue.engines.whisper.decoder import Decoder, Memory
from vidclue.engines.whisper.languages import Impression, first_impressions
from vidclue.engines.whisper.search import Hypothesis, search
from vidclue.engines.whisper.spectrogram import spectrogram
from vidclue.media.sound import RATE, Samples
from vidclue.profile.speech import SpeechSettings

_LARGEST_BATCH = 10
_POSITIONS = 448
_LONGEST_HINT = 220
_TOKENS_A_SECOND = 16


class Whisper:
    def __init__(self, model: Model, sessions: Sessions) -> None:
        settings = model.settings()
        self._name = model.name
        self._quantized = model.manifest.bits <= 8
        self._layers: int = settings["layers"]
        self._heads: int = settings["heads"]
        self._tokens: dict[str, int] = settings["tokens"]
        self._languages: dict[str, int] = settings["languages"]
        self._filters = np.load(model.path("filters.npy"))
        self._encoder = sessions.open(model, "encoder.onnx")
        # These load when the first worker has encoded its clips, so that the others need not wait for them.
        self._tokenizer = Lazy(partial(load_tokenizer, model))
        # Only onnxruntime multiplies two changing tensors in integers, and the decoder spends its time on that.
        self._decoder = Lazy(partial(sessions.open, model, "decoder.onnx", prefer="onnxruntime", precision="f32"))

    def transcribe(
        self,
        clips: Sequence[Samples],
        settings: SpeechSettings,
        *,
        likely: str = "",
        advance: Callable[[float], None] = lambda clips: None,
    ) -> list[Heard]:
        check_language(settings.language, self._languages or ["en"], self._name)
        heard: list[Heard] = []
        for batches_left in range(ceil(len(clips) / _LARGEST_BATCH), 0, -1):
            batch = clips[len(heard) :][: ceil((len(clips) - len(heard)) / batches_left)]
            memories = []
            for clip in batch:
                (encoded,) = self._encoder.run({"spectrogram": spectrogram(clip, self._filters)[None]})
                memories.append(Memory.of(encoded[0], quantized=self._quantized))
                advance(0.5)
            lengths = [len(clip) / RATE for clip in batch]
            with self._decoder().request() as request:
                heard += self._decode(request, memories, lengths, settings, likely, lambda: advance(0))
            advance(0.5 * len(batch))
        return heard

    def _decode(
        self,
        request: Request,
        memories: list[Memory],
        lengths: list[float],
        settings: SpeechSettings,
        likely: str,
        pulse: Callable[[], None],
    ) -> list[Heard]:
        decoder = Decoder(request, memories, self._layers, self._heads)
        impressions = first_impressions(decoder, lengths, self._tokens, self._languages, likely)
        if settings.language != "auto":
            impressions = [replace(found, language=settings.language, change=None) for found in impressions]
        heard = [Heard((), found.language, found.change) for found in impressions]
        prompts = {
            row: self._prompt(found.language, settings.vocabulary)
            for row, found in enumerate(impressions)
            if found.change is None
        }
        # The windows of a batch move in step, so their prompts have to be equally long.
        for size in {len(prompt) for prompt in prompts.values()}:
            rows = [row for row, prompt in prompts.items() if len(prompt) == size]
            decoder = Decoder(request, [memories[row] for row in rows], self._layers, self._heads)
            limits = [min(_POSITIONS - size, ceil(_TOKENS_A_SECOND * (lengths[row] + 1))) for row in rows]
            batch = np.array([prompts[row] for row in rows])
            texts = search(decoder, batch, settings.beams, self._tokens["end"], limits, pulse)
            for row, text in zip(rows, texts, strict=True):
                if not _is_invented(text, impressions[row]):
                    heard[row] = replace(heard[row], words=tuple(timed_words(text, self._tokenizer(), lengths[row])))
        return heard

    def _prompt(self, language: str, vocabulary: Sequence[str]) -> list[int]:
        spellings = self._tokenizer().encode(hint(language, vocabulary), add_special_tokens=False).ids[:_LONGEST_HINT]
        before = [self._tokens["previous"], *spellings] if spellings else []
        task = [self._languages[language], self._tokens["transcribe"]] if self._languages else []
        return [*before, self._tokens["start"], *task, self._tokens["no_timestamps"]]


def _is_invented(text: Hypothesis, impression: Impression) -> bool:
    """Whisper finds words in any sound. Hard speech gets unlikely words too, but in a language that it is sure of."""
    if impression.no_speech > 0.6:
        return text.mean_score < -0.7
    return impression.no_speech > 0.2 and impression.certainty < 0.7 and text.mean_score < -1
