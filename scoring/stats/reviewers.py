"""Each person against the other people: do they agree, and has their standard moved?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoring.stats.bootstrap import estimate
from scoring.stats.estimates import Estimate, distinct
from scoring.stats.measures import Kappa, MeanDifference, Weights
from scoring.stats.pairs import Pairs, with_people
from scoring.stats.ratings import Rater, Ratings


@dataclass(frozen=True)
class Standing:
    """One person's scores on one dimension, each paired with every other person's."""

    n: int  # Outputs that they share with another person.
    kappa: Estimate
    bias: Estimate  # Their score minus the others', on average.
    drift: Estimate  # That bias in their later half minus in their earlier half.


@dataclass(frozen=True)
class ReviewerAudit:
    """One person, dimension by dimension."""

    name: str
    dimensions: tuple[Standing, ...]  # In the order given, with n = 0 where they share nothing.


def audit_reviewers(
    dimensions: Sequence[Ratings],
    times: Sequence[ArrayLike] | None = None,
    *,
    weights: Weights = "none",
) -> tuple[ReviewerAudit, ...]:
    """Every person with a score, by name. `times` orders each dimension's entries, for drift."""
    clocks = [None] * len(dimensions) if times is None else [np.asarray(time) for time in times]
    raters = {ratings.raters[rater] for ratings in dimensions for rater in ratings.active}
    return tuple(
        ReviewerAudit(
            person.name,
            tuple(
                _standing(_with_the_rest(ratings, person), clock, weights)
                for ratings, clock in zip(dimensions, clocks, strict=True)
            ),
        )
        for person in sorted(raters)
        if not person.is_judge
    )


def _with_the_rest(ratings: Ratings, person: Rater) -> Pairs:
    nobody = -1
    return with_people(
        ratings, ratings.raters.index(person) if person in ratings.raters else nobody
    )


def _standing(pairs: Pairs, clock: NDArray[Any] | None, weights: Weights) -> Standing:
    return Standing(
        n=distinct(pairs.item),
        kappa=estimate(Kappa(pairs, weights)),
        bias=estimate(MeanDifference(pairs)),
        drift=_drift(pairs, clock),
    )


def _drift(pairs: Pairs, clock: NDArray[Any] | None) -> Estimate:
    if clock is not None and len(pairs):
        moments = np.sort(clock[np.unique(pairs.entry_b)])
        later = clock[pairs.entry_b] > moments[(len(moments) - 1) // 2]
        if later.any():
            earlier = MeanDifference(pairs.where(~later))
            return estimate(MeanDifference(pairs.where(later)), minus=earlier)
    return Estimate(None, why="Drift needs earlier and later scores that another person shares.")
