"""One dimension's ratings, checked once so that no statistic drops a score silently."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from scoring.errors import BadInput
from scoring.stats.estimates import Ints, Mask, renumber

MOST_LEVELS = 101


class Rater(NamedTuple):
    """A person or a judge."""

    name: str
    is_judge: bool


@dataclass(frozen=True, eq=False)
class Ratings:
    """Parallel arrays with one entry for each score. Codes may be sparse database ids."""

    item: Ints
    case: Ints
    rater: Ints  # An index into `raters`.
    score: Ints  # One of `labels`.
    raters: Sequence[Rater]
    labels: Sequence[int]  # The whole scale, used or not; kept in rising order.

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", checked_scale(self.labels))
        check_scores(self.score, self.labels)
        for name in ("item", "case", "rater", "score"):
            object.__setattr__(self, name, np.asarray(getattr(self, name), dtype=np.int64))
        if not len(self.item) == len(self.case) == len(self.rater) == len(self.score):
            raise ValueError("item, case, rater and score differ in length.")
        self._check_items()

    def __len__(self) -> int:
        return len(self.score)

    @cached_property
    def level(self) -> Ints:
        """Each score's place on the scale, from 0."""
        return np.searchsorted(self.labels, self.score)

    @cached_property
    def item_number(self) -> Ints:
        return renumber(self.item)

    @cached_property
    def case_number(self) -> Ints:
        return renumber(self.case)

    @cached_property
    def by_person(self) -> Mask:
        return np.array([not rater.is_judge for rater in self.raters], dtype=bool)[self.rater]

    @cached_property
    def active(self) -> list[int]:
        """The raters who gave at least one score."""
        return np.flatnonzero(np.bincount(self.rater)).tolist()

    def per_item(self, mask: Mask) -> Ints:
        """How many of the selected entries each item has, by `item_number`."""
        return np.bincount(self.item_number[mask], minlength=len(self))

    def _check_items(self) -> None:
        slots = np.sort(self.item_number * len(self.raters) + self.rater)
        if (repeated := slots[1:][slots[1:] == slots[:-1]]).size:
            name = self.raters[repeated[0] % len(self.raters)].name
            raise BadInput(f"{name} has more than one score for the same item and dimension.")
        case_of = np.empty_like(self.case)
        case_of[self.item_number] = self.case
        if (case_of[self.item_number] != self.case).any():
            raise BadInput("An item belongs to more than one case.")


def checked_scale(labels: Sequence[int]) -> tuple[int, ...]:
    if len(labels) > MOST_LEVELS:
        raise BadInput(f"A scale can have {MOST_LEVELS} levels at most; this has {len(labels):,}.")
    return tuple(sorted({int(label) for label in labels}))


def check_scores(scores: Any, labels: Sequence[int]) -> None:
    scores = np.asarray(scores)
    if (strays := scores[~np.isin(scores, labels)]).size:
        scale = ", ".join(map(str, labels))
        raise BadInput(f"The score {strays.min()} is not on the scale {scale}.")
