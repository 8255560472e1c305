"""What each kind of model does, whichever backend runs it. The roles that index may be called from many threads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from vidclue.records import Image, Vector


class ImageTextEncoder(Protocol):
    """CLIP or SigLIP. Each tower loads on its first use."""

    scale: float
    bias: float
    """`scale * cosine + bias` is the logit that a text describes an image: SigLIP's own, and fitted for CLIP."""

    def embed_images(self, images: Sequence[Image]) -> Vector: ...

    def embed_texts(self, texts: Sequence[str]) -> Vector: ...


class TextEncoder(Protocol):
    def embed_queries(self, texts: Sequence[str]) -> Vector: ...

    def embed_passages(self, texts: Sequence[str]) -> Vector: ...


class Reranker(Protocol):
    is_multilingual: bool

    def score(self, question: str, passages: Sequence[str]) -> list[float]:
        """A logit for each passage: above 0, it more likely than not bears on the question."""


@dataclass(frozen=True, slots=True)
class Extract:
    """Characters `start` to `end` of a passage, as an answer. `margin` is its logit less that of "no answer"."""

    start: int
    end: int
    margin: float


class Reader(Protocol):
    def read(self, question: str, passage: str, limit: int = 5) -> list[Extract]:
        """The likeliest answers in the passage, best first, in whole words. They may overlap."""


@dataclass(frozen=True, slots=True)
class Name:
    """Characters `start` to `end` of a text, which name a `person`, `organisation`, `place` or `thing`."""

    start: int
    end: int
    kind: str


class Tagger(Protocol):
    def tag(self, texts: Sequence[str]) -> list[list[Name]]: ...


@dataclass(frozen=True, slots=True)
class Prompt:
    """A chat that ends on the user's turn. Its text is never read as control tokens.

    `system` and `examples` (user, assistant) come first, so backends keep their cache between prompts that share them.
    `images` stand before `text`, for a vision-language model. The assistant's reply starts with `lead`.
    """

    text: str
    system: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    images: tuple[Image, ...] = ()
    lead: str = ""


class LanguageModel(Protocol):
    """An LLM, or a VLM when prompts have images."""

    def generate(self, prompt: Prompt, max_tokens: int) -> Iterator[str]:
        """The greedy reply, after `lead`, piece by piece. The caller may stop early."""

    def choose(self, prompt: Prompt, replies: Sequence[str]) -> list[float]:
        """The probability that the reply starts with each of `replies`, scaled to sum to 1."""
