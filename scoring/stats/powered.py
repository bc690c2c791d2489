"""Prediction-powered means: people's estimate, sharpened by a judge that rated more outputs.

The judge's mean on the outputs that people did not rate, minus its mean on those they did, is
zero on average however poor the judge. Adding a multiple of it cancels some of the luck of
people's sample. Each case's multiple is fitted on the other cases, so fitting adds no bias.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scoring.stats.estimates import FEWEST_CASES, Floats
from scoring.stats.means import Linear, Series, plain_mean, tidy, weighted_mean


class Luck(NamedTuple):
    """By case: its part of the judge's gap between the two groups, and of that gap's error."""

    parts: Floats
    errors: Floats


def mean_of(series: Series, *, minus: Series | None = None) -> Linear | None:
    """A model's mean, or the difference of two on the same cases; corrected if they have a judge.

    A difference has a multiple of its own: a judge that only knows which cases are hard helps
    each mean, and adds nothing but noise to their difference.
    """
    people, luck = plain_mean(series), _luck(series)
    if minus is not None:
        other = plain_mean(minus)
        people = people - other if people and other else None
        luck = Luck(*map(np.subtract, luck, _luck(minus)))
    if people is None or people.units < FEWEST_CASES or not luck.errors.any():
        return people
    multiple = _multiples(people, luck)
    errors = people.errors + multiple * luck.errors
    value = people.value + float((multiple * luck.parts).sum())
    return Linear(value, errors - errors.mean(), people.units)


def gain(models: Iterable[Series]) -> float | None:
    """How many times as many ratings people would need to be as precise without the judge."""
    alone = together = 0.0
    for series in models:
        if (people := plain_mean(series)) and (corrected := mean_of(series)):
            alone, together = alone + people.variance, together + corrected.variance
    return tidy(alone / together) if together > 1e-20 else None


def _luck(series: Series) -> Luck:
    nothing = Luck(*np.zeros((2, len(series.cases))))
    if series.judge is None:
        return nothing
    judged = ~np.isnan(series.judge) & ~series.broken
    both, rest = judged & series.rated, judged & ~series.rated
    if not (both.any() and rest.any()):
        return nothing
    seen, weight = weighted_mean(series, series.judge, both)
    unseen, _ = weighted_mean(series, series.judge, rest)
    gap, reach = unseen - seen, series.drawable.mean() * rest.sum() / judged.sum()
    return Luck(reach * (weight * gap.value - seen.errors), reach * gap.errors)


def _multiples(people: Linear, luck: Luck) -> Floats:
    """For each case, the multiple that leaves the least variance in the others, from 0 to 1."""
    own = people.units / (people.units - 1)  # A case also moved the means that centre the rest.
    products, squares = -people.errors * luck.errors, np.square(luck.errors)
    covariance, variance = products.sum() - own * products, squares.sum() - own * squares
    varies = variance > 1e-9 * squares.sum() + 1e-24
    return np.divide(covariance, variance, np.zeros_like(variance), where=varies).clip(0, 1)
