"""Costs, sizes and latencies with their intervals, and which models nothing beats."""

from collections.abc import Sequence

import numpy as np

from scoring.stats.distributions import binomial_quantile
from scoring.stats.estimates import Estimate, Floats, Ints, Unit
from scoring.stats.means import Series, plain_mean, with_interval

UNKNOWN = Estimate(None, why="No output has this figure.")


def mean_amount(values: Floats, case: Ints) -> Estimate:
    """A mean over the outputs that have the amount, a case's samples averaged first."""
    known = ~np.isnan(values)
    if not known.any():
        return UNKNOWN
    values, span = values[known], (float(np.nanmin(values)), float(np.nanmax(values)))
    mean = plain_mean(Series(case[known], values, np.zeros(len(values), bool), span))
    return with_interval(mean, span)


def percentile(values: Floats, share: float) -> Estimate:
    """The nearest-rank percentile, between the two outputs that hold it with 95% confidence.

    With few outputs the upper end is the largest one, and the truth may lie beyond it.
    """
    ordered = np.sort(values[~np.isnan(values)])
    if not (count := len(ordered)):
        return UNKNOWN
    value = float(np.quantile(ordered, share, method="inverted_cdf"))
    low = max(binomial_quantile(0.025, count, share) - 1, 0)
    high = min(binomial_quantile(0.975, count, share), count - 1)
    return Estimate(value, (float(ordered[low]), float(ordered[high])), count, Unit.OUTPUTS)


def beaten_by(losses: Sequence[Sequence[float | None]]) -> list[int | None]:
    """For each row, another that is as low in every column and lower in one, if there is one.

    A column that no row has is left out. Otherwise an unknown figure neither beats nor is beaten.
    """
    table = np.array(losses, dtype=float)
    table = table[:, ~np.isnan(table).all(axis=0)]
    beats = [(table <= row).all(axis=1) & (table < row).any(axis=1) for row in table]
    return [int(by.argmax()) if by.any() else None for by in beats]
