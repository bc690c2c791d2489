"""Agreement and bias within groups of outputs, and kappa for scores that are not `Ratings`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scoring.stats.bootstrap import estimate
from scoring.stats.estimates import Estimate, distinct, renumber
from scoring.stats.measures import Kappa, MeanDifference, Weights
from scoring.stats.pairs import among_people, from_scores, with_people
from scoring.stats.ratings import Ratings
from scoring.stats.tables import Agreement, summarise


@dataclass(frozen=True)
class GroupAudit:
    """One group's share of the audit."""

    group: Any  # The code that was passed in.
    n: int  # Outputs.
    kappa: Estimate
    bias: Estimate | None  # The judge's score minus people's; None for people with people.


def breakdown(
    ratings: Ratings, judge: int | None, group: ArrayLike, *, weights: Weights = "none"
) -> tuple[GroupAudit, ...]:
    """A judge with people, or people with people, for each group that has pairs, in code order.

    `group` has a number or a string for each entry. Where an output's entries differ, as weeks
    may, a judge's pair goes with the person's entry, and two people's with the greater code.
    """
    group = np.asarray(group)
    number = renumber(group)
    if judge is None:
        pairs = among_people(ratings)
        group_of = np.maximum(number[pairs.entry_a], number[pairs.entry_b])
    else:
        pairs = with_people(ratings, judge)
        group_of = number[pairs.entry_a]
    audits = []
    for present in np.flatnonzero(np.bincount(group_of)):
        part = pairs.where(np.flatnonzero(group_of == present))
        audits.append(
            GroupAudit(
                group=group.item((number == present).argmax()),
                n=distinct(part.item),
                kappa=estimate(Kappa(part, weights)),
                bias=None if judge is None else estimate(MeanDifference(part)),
            )
        )
    return tuple(audits)


def own_model_bias(ratings: Ratings, judge: int, is_own: ArrayLike) -> Estimate:
    """A judge's bias on its own model's outputs minus on the others'. Above 0, it favours them."""
    pairs = with_people(ratings, judge)
    own = np.asarray(is_own, dtype=bool)[pairs.entry_b]
    if own.all() or not own.any():
        why = "People and the judge must share outputs of its own model, and of another."
        return Estimate(None, why=why)
    return estimate(MeanDifference(pairs.where(own)), minus=MeanDifference(pairs.where(~own)))


def paired_agreement(
    a: ArrayLike,
    b: ArrayLike,
    case: ArrayLike,
    labels: Sequence[int],
    *,
    item: ArrayLike | None = None,
) -> Agreement:
    """Kappa for any two paired arrays of scores. Give `item` when pairs can share an output."""
    return summarise(from_scores(a, b, case, labels, item))


def check_agreement(ratings: Ratings, *, passed: ArrayLike) -> Agreement:
    """How well failing a check matches each person's giving the lowest level.

    `passed` has a flag for each entry, or NaN where the output was not checked.
    The table's rows are people (lowest, higher), and its columns the check (fail, pass).
    """
    passed = np.asarray(passed, dtype=float)
    chosen = np.flatnonzero(ratings.by_person & ~np.isnan(passed))
    above_lowest = ratings.score[chosen] > ratings.labels[0]
    case, item = ratings.case[chosen], ratings.item[chosen]
    return paired_agreement(above_lowest, passed[chosen] == 1, case, (0, 1), item=item)
