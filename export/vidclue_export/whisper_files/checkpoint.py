"""Reading a Whisper checkpoint, and what it makes of the sample."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoTokenizer, WhisperFeatureExtractor, WhisperForConditionalGeneration

from vidclue.errors import ModelError
from vidclue.media.sound import RATE
from vidclue_export.speech_sample import sample_clips
from vidclue_export.tracing import load_checkpoint
from vidclue_export.whisper_files.graph import Weights


@dataclass(frozen=True, slots=True)
class Checkpoint:
    model: Any
    tokenizer: Any
    extractor: Any

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        model = load_checkpoint(WhisperForConditionalGeneration, folder)
        if not hasattr(model.generation_config, "no_timestamps_token_id"):
            raise ModelError(f"{folder}: it lacks Whisper's generation_config.json. Copy that from its base model.")
        return cls(model, AutoTokenizer.from_pretrained(folder), WhisperFeatureExtractor.from_pretrained(folder))

    @property
    def weights(self) -> Weights:
        return {name.removeprefix("model."): value.numpy() for name, value in self.model.state_dict().items()}

    @property
    def filters(self) -> Any:
        """Mel bands × frequencies."""
        return np.ascontiguousarray(self.extractor.mel_filters.T, np.float32)

    @property
    def languages(self) -> dict[str, int]:
        """Each language's token. An English-only model has none."""
        return {
            name.strip("<|>"): token for name, token in getattr(self.model.generation_config, "lang_to_id", {}).items()
        }

    def transcribe_sample(self) -> list[str]:
        features = self.extractor(sample_clips(), sampling_rate=RATE, return_tensors="pt", return_attention_mask=True)
        task = {"language": "en", "task": "transcribe"} if self.languages else {}
        texts: list[str] = self.tokenizer.batch_decode(
            self.model.generate(**features, **task), skip_special_tokens=True
        )
        return texts
