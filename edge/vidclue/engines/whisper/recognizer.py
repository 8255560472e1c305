"""Whisper on ONNX graphs: encode each clip, settle its language, then decode the clips together."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from vidclue.catalog import Model
from vidclue.engines.session import Sessions
from vidclue.engines.speech import Heard
from vidclue.engines.whisper.alignment import timed_words
from vidclue.engines.whisper.decoder import Decoder, Memory
from vidclue.engines.whisper.search import search
from vidclue.engines.whisper.spectrogram import spectrogram
from vidclue.errors import ProfileError
from vidclue.media.sound import RATE, Samples
from vidclue.profile.speech import SpeechSettings

_BATCH = 10
_LONGEST_TEXT = 448
_LONGEST_HINT = 200
_TOKENS_A_SECOND = 14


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
        self._tokenizer = Tokenizer.from_file(str(model.path("tokenizer.json")))
        self._tokenizer.encode_special_tokens = True
        self._encoder = sessions.open(model, "encoder.onnx")
        # Only onnxruntime multiplies two changing tensors in integers, and the decoder spends its time on that.
        self._decoder = sessions.open(model, "decoder.onnx", prefer="onnxruntime", precision="f32")

    def transcribe(
        self,
        clips: Sequence[Samples],
        settings: SpeechSettings,
        *,
        likely: str = "",
        tick: Callable[[], None] = lambda: None,
    ) -> list[Heard]:
        heard = []
        for first in range(0, len(clips), _BATCH):
            batch = clips[first : first + _BATCH]
            memories = []
            for clip in batch:
                memories.append(self.encode(clip))
                tick()
            heard += self._decode(memories, [len(clip) / RATE for clip in batch], settings, likely)
        return heard

    def encode(self, clip):
        (encoded,) = self._encoder.run({"spectrogram": spectrogram(clip, self._filters)[None]})
        return Memory.of(encoded[0], quantized=self._quantized)

    def _decode(self, memories, lengths, settings, likely):
        t = self._tokens
        with self._decoder.request() as request:
            decoder = Decoder(request, memories, self._layers, self._heads)
            controls = decoder.probe(t["start"], np.ones((len(memories), 1, 1), bool)).controls[:, 0]
            codes = list(self._languages)
            langs = [codes[i] for i in controls[:, np.array(list(self._languages.values())) - t["end"] - 1].argmax(1)]
            prompts = np.array([[t["start"], self._languages[l], t["transcribe"], t["no_timestamps"]] for l in langs])
            found = search(decoder, prompts, settings.beams, t["end"], [min(440, int(10 + 14 * s)) for s in lengths])
        return [Heard(tuple(timed_words(h, self._tokenizer, s)), l) for h, s, l in zip(found, lengths, langs)]
