"""Measure what each of the planner's actions costs on this device."""

import math

import numpy as np

from vidclue.answering.budget import Budget, Rates
from vidclue.engines import Engines
from vidclue.engines.roles import Prompt
from vidclue.indexing.words import words
from vidclue.profile.method import Costs

ROUNDS = 3
_QUESTION = "Why was the ferry late?"
_PASSAGE = (
    "The ferry left the harbour at nine, an hour behind its timetable, because fog had closed the channel overnight "
    "and the pilot would not board until the buoys could be seen from the quay."
)


def exercise(engines: Engines, budget: Budget, round_: int = 0) -> None:
    """Do each action once, which loads its model. Each round's inputs differ, so that no cache answers."""
    passage = f"{round_}. {_PASSAGE}"
    image = np.random.default_rng(round_).integers(0, 255, (288, 512, 3), np.uint8)
    engines.text.embed_queries([_QUESTION])
    with budget.spending("embed"):
        engines.image_text.embed_texts([f"{round_} {_QUESTION}"])
    with budget.spending("rerank", 3):
        engines.reranker.score(_QUESTION, [passage] * 3)
    with budget.spending("read", 3 * len(words(passage))):
        engines.reader.read(_QUESTION, passage * 3)
    with budget.spending("look"):
        reply = engines.vlm.generate(Prompt(f"{_QUESTION} Describe this image in detail.", images=(image,)), 6)
        next(reply, None)
    for _ in range(4):
        with budget.spending("describe"):
            next(reply, None)
    list(reply)
    with budget.spending("prompt", len(words(passage))):
        reply = engines.llm.generate(Prompt(passage), 6)
        next(reply, None)
    for _ in range(4):
        with budget.spending("write"):
            next(reply, None)
    list(reply)


def measure_costs(engines: Engines) -> Costs:
    """The cost of reading a frame closely depends on how much is written in it, so that one stays as it is."""
    rates = Rates(Costs(), learning=1)
    exercise(engines, Budget(math.inf, rates))
    rounds = []
    for round_ in range(1, ROUNDS + 1):
        exercise(engines, Budget(math.inf, rates), round_)
        rounds.append(dict(rates.seconds))
    return Costs(**{action: max(float(np.median([r[action] for r in rounds])), 1e-5) for action in rates.seconds})
