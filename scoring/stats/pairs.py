"""Scores set side by side: the raw material of every kappa and every mean difference."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from scoring.stats.estimates import Ints, Mask, renumber
from scoring.stats.ratings import Ratings, check_scores, checked_scale


@dataclass(frozen=True, eq=False)
class Pairs:
    """Parallel arrays with one entry for each two scores given to the same output."""

    a: Ints  # Places on the scale, from 0.
    b: Ints
    side_a: Ints  # Whose score it is, as far as chance agreement tells raters apart.
    side_b: Ints
    entry_a: Ints  # Where the scores stand in the arrays that they came from.
    entry_b: Ints
    item: Ints
    case: Ints
    labels: Sequence[int]

    def __len__(self) -> int:
        return len(self.a)

    def where(self, chosen: Mask | Ints) -> "Pairs":
        if chosen.dtype == bool:
            if chosen.all():
                return self
            chosen = np.flatnonzero(chosen)  # Places are several times quicker to apply.
        arrays = (field.name for field in fields(self) if field.name != "labels")
        return replace(self, **{name: getattr(self, name)[chosen] for name in arrays})

    def table(self) -> Ints:
        """The confusion table: a in rows, b in columns."""
        size = len(self.labels)
        return np.bincount(self.a * size + self.b, minlength=size**2).reshape(size, size)


def from_scores(a: Any, b: Any, case: Any, labels: Sequence[int], item: Any = None) -> Pairs:
    """Pair two arrays of scores. Without `item`, each pair is an output of its own."""
    labels = checked_scale(labels)
    check_scores(np.concatenate([a, b]), labels)
    entry = np.arange(len(a))
    return Pairs(
        a=np.searchsorted(labels, a),
        b=np.searchsorted(labels, b),
        side_a=np.zeros_like(entry),
        side_b=np.ones_like(entry),
        entry_a=entry,
        entry_b=entry,
        item=entry if item is None else renumber(item),
        case=renumber(case),
        labels=labels,
    )


def between(ratings: Ratings, one: int, other: int) -> Pairs:
    """Two raters' scores on the outputs that both rated."""
    entries = _meet(ratings, ratings.rater == one, ratings.rater == other)
    return _pairs(ratings, *entries, people_pooled=False)


def with_people(ratings: Ratings, rater: int) -> Pairs:
    """Every other person's score (a) beside this rater's (b). Nothing is rounded or dropped."""
    own = ratings.rater == rater
    return _pairs(ratings, *_meet(ratings, ratings.by_person & ~own, own), people_pooled=True)


def among_people(ratings: Ratings) -> Pairs:
    """Every two people on an output, once, with the lower score as a."""
    first, second = _meet(ratings, ratings.by_person, ratings.by_person)
    once = np.flatnonzero(first < second)
    first, second = first[once], second[once]
    swap = ratings.level[first] > ratings.level[second]
    lower, higher = np.where(swap, second, first), np.where(swap, first, second)
    return _pairs(ratings, lower, higher, people_pooled=False)


def join(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The positions of every match between two arrays of renumbered codes."""
    counts = np.bincount(right, minlength=left.max(initial=0) + 1)
    matches = counts[left]
    run_ends = np.cumsum(counts)[left]
    positions = np.arange(matches.sum()) + np.repeat(run_ends - np.cumsum(matches), matches)
    return np.repeat(np.arange(len(left)), matches), np.argsort(right)[positions]


def _meet(ratings: Ratings, left: Mask, right: Mask) -> tuple[Ints, Ints]:
    one, other = np.flatnonzero(left), np.flatnonzero(right)
    first, second = join(ratings.item_number[one], ratings.item_number[other])
    return one[first], other[second]


def _pairs(ratings: Ratings, first: Ints, second: Ints, *, people_pooled: bool) -> Pairs:
    if people_pooled:
        side_a, side_b = np.zeros_like(first), np.ones_like(second)
    else:
        # By name, so that the order of `raters` cannot reach the random draws.
        side = np.argsort(sorted(range(len(ratings.raters)), key=ratings.raters.__getitem__))
        side_a, side_b = side[ratings.rater[first]], side[ratings.rater[second]]
    return Pairs(
        a=ratings.level[first],
        b=ratings.level[second],
        side_a=side_a,
        side_b=side_b,
        entry_a=first,
        entry_b=second,
        item=ratings.item_number[first],
        case=ratings.case_number[first],
        labels=ratings.labels,
    )
