"""A rate whose trials come in cases: gold accuracy, a pass rate, a side bias."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scoring.stats.distributions import beta_quantile
from scoring.stats.estimates import Estimate, independent_units


@dataclass(frozen=True)
class Rate:
    """So many hits in n trials."""

    hits: int
    n: int
    share: Estimate


def rate(hit: ArrayLike, case: ArrayLike | None = None) -> Rate:
    """The share of trials that are hits. Without `case`, every trial is a case of its own.

    The interval is Jeffreys', made for clusters: add half a case of hits and half a case of
    misses, and read the beta distribution that has the resulting mean and variance over cases.
    """
    hit = np.asarray(hit, dtype=bool)
    if not hit.size:
        return Rate(0, 0, Estimate(None, why="There is nothing to count yet."))
    trial = np.arange(hit.size)
    unit, units, resampled = independent_units(trial if case is None else np.asarray(case), trial)
    hits, trials = np.bincount(unit, hit), np.bincount(unit)

    typical = hit.size / units
    total = hit.size + typical
    centre = (hits.sum() + typical / 2) / total
    observed = np.sort((hits - centre * trials) ** 2).sum()  # Sorted: alike for any codes.
    imagined = typical**2 * (centre**2 + (1 - centre) ** 2) / 2
    effective = centre * (1 - centre) * total**2 / (observed + imagined)
    shape = float(centre * effective), float((1 - centre) * effective)
    low, high = (beta_quantile(p, *shape) for p in (0.025, 0.975))

    share = float(hit.mean())
    interval = min(low, share), max(high, share)
    return Rate(int(hit.sum()), hit.size, Estimate(share, interval, units, resampled))
