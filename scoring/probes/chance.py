"""Seeded choices that are the same on every machine and Python version."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Chance:
    """Built on `random()` alone: Python keeps that stable, but not `shuffle` or `choice`."""

    def __init__(self, *seed: object) -> None:
        # As text, since Random gives the integers 1 and -1 the same stream.
        self._next = Random("/".join(map(str, seed))).random

    def happens(self, probability: float) -> bool:
        return self._next() < probability

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._next()

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self._next() * len(choices))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._next())
