"""Weighing replies against each other, on any backend that gives next-token probabilities."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

Unit = TypeVar("Unit", bound=Hashable)


def shared_length(*sequences: Sequence[object]) -> int:
    """How many items all the sequences start with."""
    for index, (first, *others) in enumerate(zip(*sequences, strict=False)):
        if any(other != first for other in others):
            return index
    return min(map(len, sequences))


def weigh(
    replies: Sequence[Sequence[Unit]], odds: Callable[[Sequence[Unit], Sequence[Unit]], Sequence[float]]
) -> list[float]:
    """Each reply's share of the probability. `odds(start, following)` is how likely each unit is after `start`.

    A reply is followed only as far as the unit that sets it apart, so length is no handicap, and replies that differ
    in their first unit take one call. A reply that another one starts with gets what the longer ones leave.
    """
    if all(reply == replies[0] for reply in replies):
        return [1 / len(replies) for _ in replies]
    fork = shared_length(*replies)
    branches: dict[Unit, list[int]] = {}
    ended: list[int] = []
    for index, reply in enumerate(replies):
        (branches.setdefault(reply[fork], []) if len(reply) > fork else ended).append(index)

    likelihoods = odds(replies[0][:fork], list(branches))
    groups = [*zip(branches.values(), likelihoods, strict=True), (ended, max(0.0, 1 - sum(likelihoods)))]
    shares = [0.0] * len(replies)
    for members, likelihood in groups:
        for index, share in zip(members, weigh([replies[member] for member in members], odds), strict=True):
            shares[index] = likelihood * share
    total = sum(shares)
    return [share / total if total else 1 / len(shares) for share in shares]
