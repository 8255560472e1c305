"""A question's allowance of seconds, planned with what each action costs on this device."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from vidclue.profile.method import Costs

Action = Literal["embed", "rerank", "read", "ocr", "look", "describe", "prompt", "write"]
CAUTION = 1.25
"""Actions are planned as this much dearer than their mean, so that most answers land inside the budget."""


class Rates:
    """Seconds for a unit of each action: the profile's figures, corrected by what is measured while running."""

    def __init__(self, costs: Costs, learning: float = 0.2) -> None:
        self.learning = learning
        self.seconds: dict[str, float] = costs.model_dump()
        self.warm: set[str] = set()


class Budget:
    def __init__(self, seconds: float, rates: Rates) -> None:
        self.seconds = seconds
        self.spent: defaultdict[str, float] = defaultdict(float)
        self.ran_out = False
        self._rates = rates
        self._began = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    @property
    def left(self) -> float:
        """Loading is not charged, so that the first question of a run gets the same answer as a later one."""
        return self.seconds - self.elapsed + self.spent.get("load", 0)

    def cost(self, action: Action, units: float = 1) -> float:
        return self._rates.seconds[action] * units * CAUTION

    def affords(self, seconds: float) -> bool:
        """Whether work that is needed fits. A refusal is remembered, so that the answer can say so."""
        fits = seconds <= self.left
        self.ran_out |= not fits
        return fits

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        """Book the enclosed time under `name`, less whatever is booked inside it."""
        began, booked = time.perf_counter(), sum(self.spent.values())
        try:
            yield
        finally:
            self.spent[name] += time.perf_counter() - began - (sum(self.spent.values()) - booked)

    @contextmanager
    def spending(self, action: Action, units: float = 1) -> Iterator[None]:
        """Time an action and learn from it. What its first use takes beyond the usual is its model loading."""
        before = self.spent[action]
        with self.timing(action):
            yield
        taken, rates = self.spent[action] - before, self._rates
        if action not in rates.warm:
            rates.warm.add(action)
            loading = max(0, taken - rates.seconds[action] * units)
            self.spent[action] -= loading
            self.spent["load"] += loading
        elif units:
            rates.seconds[action] += rates.learning * (taken / units - rates.seconds[action])
