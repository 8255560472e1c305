"""Split a question into facets, and rewrite each for the store that it will search."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vidclue.answering.forms import SAYING
from vidclue.answering.lexicon import terms
from vidclue.answering.moments import RECORDING
from vidclue.engines.roles import LanguageModel, Prompt

_ASKING = (
    r"^(?:(?:at|in|on|from|with|to|of|for|by) )?"
    r"(?:(?:what|which)(?:'s| (?:kind|type|sort) of| colou?rs?| shape| time of day| of (?:these|the following))?|"
    r"how (?:many|much)|who(?:'s|m|se)?|where|when|why|how|describe|show me|find|can (?:you|we) see)\b"
)
_FILLER = (
    rf"\b(?:(?:according to|in|from|during) {RECORDING}|according to the \w+|"
    rf"(?:does|did|do) (?:he|she|they|the (?:speaker|presenter|lecturer)) {SAYING}(?: about)?|please|"
    rf"{RECORDING} (?:shows?|contains?|includes?|features?))\b"
)


@dataclass(frozen=True, slots=True)
class Facet:
    label: str
    terms: tuple[str, ...]
    """For words that are spoken or on screen."""
    statement: str
    """For the text encoder."""
    scene: str
    """For the image-text encoder: a description, since it was trained on captions and not on questions."""


def scene(question: str) -> str:
    text = re.sub(_FILLER, "", question.strip(" ?.!"), flags=re.IGNORECASE)
    text = re.sub(_ASKING, "", text.strip(" ,"), flags=re.IGNORECASE).strip()
    text = re.sub(r"^(?:is|are|was|were|does|do|did|can)\b(?: there\b)?", "", text, flags=re.IGNORECASE)
    return " ".join(text.split()) or question


def verbatim(text: str) -> Facet:
    return Facet(text, tuple(dict.fromkeys(terms(text))), text, text)


def facets(question: str, options: Sequence[str] = (), llm: LanguageModel | None = None) -> list[Facet]:
    """The question's own facet comes first. Then come the options, or the things that an `llm` says to look for."""
    plain = re.sub(_FILLER, "", question, flags=re.IGNORECASE)
    whole = Facet(question, tuple(dict.fromkeys(terms(plain))), question, scene(question))
    parts = options or (_planned(question, llm) if llm else ())
    return [
        whole,
        *(
            Facet(
                part, tuple(dict.fromkeys((*whole.terms, *terms(part)))), f"{question} {part}", f"{whole.scene}, {part}"
            )
            for part in parts
        ),
    ]


_PLANNING = "List the things to look for in a video to answer the question, at most three, separated by semicolons."
_PLANS = (
    ("Why did she leave before the rain?", "a woman leaving; rain starting"),
    ("Who founded the company that bought Northwind?", "the buyer of Northwind; a company's founder"),
)


def _planned(question: str, llm: LanguageModel) -> list[str]:
    reply = "".join(llm.generate(Prompt(question, _PLANNING, _PLANS), max_tokens=32))
    return [part.strip() for part in reply.partition("\n")[0].split(";") if terms(part)][:3]
