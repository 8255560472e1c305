"""AdaVideoRAG's router: how much work a question deserves, and whether its answer is told or seen."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal, cast

import numpy as np

from vidclue.answering.moments import RECORDING, time_phrase
from vidclue.answering.wording import is_yes_or_no
from vidclue.engines.roles import LanguageModel, Prompt
from vidclue.indexing.words import FUNCTION_WORDS, keywords, names, words
from vidclue.records import Route

Kind = Literal["direct", "retrieve", "graph", "overview"]
KINDS: tuple[Kind, ...] = ("direct", "retrieve", "graph", "overview")
RIDGE = 0.3
_CLASSES = {
    "colour": r"colou?r\w*|red|green|blue|yellow|white|black|gr[ae]y|brown|orange|pink|purple",
    "person": r"m[ae]n|wom[ae]n|boys?|girls?|child(?:ren)?|kids?|person|someone|anyone|anybody|baby|couple|hands?",
    "place": r"behind|beside|next to|in front of|on top of|above|under|background|foreground|left|near|inside",
    "sight": r"see|seen|shown|visible|appears?|looks? like|filmed|scenes?|shots?|camera|wear\w*|dressed",
    "ongoing": r"(?:is|are) (?:[\w-]+ ){0,6}\w{2,}ing",
    "past": r"was|were|did|had",
    "abstract": r"\w{3,}(?:tion|ment|ity|ism|ance|ence|ogy|ship)s?",
}


@dataclass(frozen=True, slots=True)
class Intent:
    kind: Kind
    sight: float
    """From about 0 to about 1, how likely the answer is to be in the picture and not in speech or screen text."""

    @property
    def seen(self) -> bool:
        return self.sight > 0.5

    @property
    def route(self) -> Route:
        return "graph" if self.kind == "overview" else self.kind


def read_examples(text: str) -> dict[str, Intent]:
    """Questions, one a line, under headings such as `[retrieve seen]`."""
    examples: dict[str, Intent] = {}
    for kind, focus, body in re.findall(r"^\[(\w+) (\w+)\]\n([^\[]*)", text, re.MULTILINE):
        examples |= dict.fromkeys(filter(None, body.splitlines()), Intent(cast(Kind, kind), float(focus == "seen")))
    return examples


def _named(question: str) -> list[str]:
    return names(question.partition(" ")[2])


def features(question: str) -> Counter[str]:
    """Words and pairs of words, and the question's skeleton, which says the same of any subject."""
    phrase = time_phrase(question)
    question = re.sub(RECORDING, "the recording", phrase.replaced("timephrase") if phrase else question)
    tokens = words(question)
    skeleton = [
        "^",
        *(t if t in FUNCTION_WORDS else "-" + re.sub(r".*?(ing|ed|s|)$", r"\1", t, count=1) for t in tokens),
    ]
    found = Counter([*tokens, *map(" ".join, pairwise(["^", *tokens, "$"])), *(token[:5] + "*" for token in tokens)])
    found.update(f"shape {pair}" for pair in pairwise(skeleton))
    relatives = sum(token in ("that", "who", "whose", "which", "where", "whom") for token in tokens[2:])
    found[f"length {min(len(tokens) // 4, 4)}"] = 2
    found[f"relatives {min(relatives, 2)}"] = 2
    found[f"names {min(len(_named(question)), 2)}"] = 2
    found.update({f"class {name}": 2 for name, cue in _CLASSES.items() if re.search(rf"\b(?:{cue})\b", question)})
    found[f"timed {phrase is not None}"] = 4
    return found


class Classifier:
    """Ridge regression on `features`. Training is one small linear solve, so no weights are shipped."""

    def __init__(self, examples: dict[str, Intent]) -> None:
        counted = [features(question) for question in examples]
        self._columns = {name: column for column, name in enumerate({name: 0 for found in counted for name in found})}
        rows = np.stack([self._row(found) for found in counted])
        targets = np.array([[*(i.kind == kind for kind in KINDS), i.sight] for i in examples.values()], np.float32)
        self._sweeping = {word for q, intent in examples.items() if intent.kind == "overview" for word in keywords(q)}
        self._weights = rows.T @ np.linalg.solve(rows @ rows.T + RIDGE * np.eye(len(rows)), targets)

    def _row(self, found: Counter[str]) -> np.ndarray:
        row = np.zeros(len(self._columns), np.float32)
        for name in found.keys() & self._columns.keys():
            row[self._columns[name]] = found[name]
        return row / max(float(np.linalg.norm(row)), 1)

    def intent(self, question: str) -> Intent:
        *kinds, sight = self._row(features(question)) @ self._weights
        particular = [word for word in keywords(question) if word not in self._sweeping]
        allowed = 0 if is_yes_or_no(question) else max(1, len(keywords(question)) / 2)
        if len(particular) > allowed or _named(question):
            kinds[KINDS.index("overview")] = -np.inf  # An overview would ignore what the question is about.
        return Intent(KINDS[int(np.argmax(kinds))], float(sight))


@cache
def classifier() -> Classifier:
    return Classifier(read_examples(files(__package__).joinpath("router_examples.txt").read_text("utf-8")))


_INSTRUCTION = (
    "Classify a question about a video. Reply direct if it names a time, retrieve if one passage answers it, "
    "graph if it joins several passages, or overview if it is about the whole video."
)
_SHOWN: Sequence[tuple[str, str]] = (
    ("Who won the election?", "retrieve"),
    ("What is on the table at 0:05?", "direct"),
    ("What lesson does it teach?", "overview"),
    ("Who founded the company that acquired Northwind?", "graph"),
)


def route(question: str, llm: LanguageModel | None = None) -> Intent:
    """With an `llm`, it chooses the kind of work in the classifier's place."""
    intent = classifier().intent(question)
    if llm is None:
        return intent
    chances = llm.choose(Prompt(question, _INSTRUCTION, tuple(_SHOWN)), KINDS)
    return Intent(KINDS[int(np.argmax(chances))], intent.sight)
