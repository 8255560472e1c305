"""Instant stand-ins for the models, which understand `tone_video`. All the code around the models runs for real."""

import re
import zlib

import cv2
import numpy as np
from tone_video import RATE, WORDS, pitch_of

from vidclue.engines import Engines
from vidclue.engines.speech import Heard, Word
from vidclue.engines.vad import STEP
from vidclue.indexing import parts

PART_SECONDS = 6.0


def use_doubles(patch=setattr):
    """Also makes parts short, so that a video of some seconds has several."""
    patch(Engines, "_load", lambda engines, role: DOUBLES[role](getattr(engines.profile.models, role)))
    patch(parts, "LONGEST_PART", PART_SECONDS)
    patch(parts, "LONGEST_UNSPLIT", PART_SECONDS)


def _unit(rows):
    rows = np.array(rows, np.float32) + 1e-4
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class Double:
    def __init__(self, name):
        self.name = name

    def _bag_of_words(self, texts, width):
        """Each model's name gives a space of its own."""
        rows = np.zeros((len(texts), width))
        for row, text in zip(rows, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                row += np.random.default_rng(zlib.crc32(f"{self.name} {word}".encode())).normal(size=width)
        return _unit(rows)


class Loudness(Double):
    def detect(self, samples):
        steps = np.pad(samples, (0, -len(samples) % STEP)).reshape(-1, STEP)
        return (steps.std(axis=1) > 0.02).astype(np.float32)


class ToneRecognizer(Loudness):
    """A term of the vocabulary gives the word its spelling."""

    def transcribe(self, clips, settings, *, likely="", advance=lambda _: None):
        spellings = {term.lower(): term for term in settings.vocabulary}
        heard = []
        for clip in clips:
            words = []
            for first, last in np.flatnonzero(np.diff(self.detect(clip), prepend=0, append=0)).reshape(-1, 2) * STEP:
                pitch = np.abs(np.fft.rfft(clip[first:last], RATE)).argmax()
                word = min(WORDS, key=lambda word, pitch=pitch: abs(pitch_of(word) - pitch))
                words.append(Word(first / RATE, last / RATE, f" The {spellings.get(word, word)}."))
            heard.append(Heard(tuple(words), "en" if settings.language == "auto" else settings.language))
            advance(0)
        return heard


class PixelEncoder(Double):
    scale, bias = 100.0, -200.0

    def embed_images(self, images):
        rows = [cv2.resize(image, (6, 4), interpolation=cv2.INTER_AREA).ravel() - 128.0 for image in images]
        return _unit(np.roll(rows, zlib.crc32(self.name.encode()) % 72, axis=1))

    def embed_texts(self, texts):
        return self._bag_of_words(texts, 72)


class WordEncoder(Double):
    def embed_passages(self, texts):
        return self._bag_of_words(texts, 96)

    embed_queries = embed_passages


class SharedWords(Double):
    is_multilingual = False

    def score(self, question, passages):
        asked = set(re.findall(r"\w+", question.lower())) - {"the"}
        return [8.0 if any(word in passage.lower() for word in asked) else -11.0 for passage in passages]


class NoText(Double):
    def find_lines(self, image, longest_side):
        return []


class NoNames(Double):
    def tag(self, texts):
        return [[] for _ in texts]


DOUBLES = {
    "vad": Loudness,
    "speech": ToneRecognizer,
    "image_text": PixelEncoder,
    "text": WordEncoder,
    "reranker": SharedWords,
    "ocr": NoText,
    "tagger": NoNames,
}
