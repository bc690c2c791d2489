"""A Bayesian bootstrap over cases, for any statistic that is a function of sums.

A draw gives each case an exponential weight and adds one imaginary output, spread at random over
the cells of the table. That prior keeps an interval open when a small sample shows no
disagreement or misses a rare level, which is where a percentile bootstrap fails.
"""

from functools import cache, lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from scoring.stats.distributions import normal_cdf
from scoring.stats.estimates import (
    Estimate,
    Floats,
    Ints,
    Unit,
    distinct,
    independent_units,
    renumber,
    student,
)
from scoring.stats.pairs import Pairs

SEED = 42
DRAWS = 5000
EXACT_CASES = 200  # So many get weights of their own; the sum of any others is drawn as a normal.
PRIOR_PIECES = 10  # On average, these leave out a thousandth of the prior's mass.


class Scores(NamedTuple):
    """Real or imaginary pairs of scores, as in `Pairs`, each with a mass and a row to add it to."""

    a: Ints
    b: Ints
    side_a: Ints
    side_b: Ints
    mass: Floats
    row: Ints


class Statistic(Protocol):
    @property
    def pairs(self) -> Pairs: ...

    @property
    def sides(self) -> int: ...

    @property
    def value(self) -> float | None: ...

    @property
    def why_undefined(self) -> str: ...

    def sums(self, scores: Scores, rows: int) -> Floats:
        """The sums that the statistic needs, for each row."""

    def from_sums(self, sums: Floats) -> Floats:
        """The statistic of each row of sums."""


def estimate(statistic: Statistic, *, minus: Statistic | None = None) -> Estimate:
    """A statistic with its interval, or the difference of two that share each draw of cases."""
    terms = [statistic] if minus is None else [statistic, minus]
    value = 0.0
    for sign, term in zip((1, -1), terms, strict=False):
        if term.value is None:
            return Estimate(None, why=term.why_undefined)
        value += sign * term.value

    # A difference is only as well founded as its thinner side.
    thinner = min(
        (term.pairs for term in terms), key=lambda p: (distinct(p.case), distinct(p.item))
    )
    _, units, resampled = independent_units(thinner.case, thinner.item)
    if units < 2:
        return Estimate(value, units=units, why="One output is too few for an interval.")

    first, *second = _draw(terms, resampled)
    tail = normal_cdf(-critical_value(units))
    # The prior pulls kappa toward 0, hard on a long scale. So it may move an end outward only.
    ends = [value, *np.quantile(first - sum(second), [tail, 1 - tail], axis=1).ravel().tolist()]
    return Estimate(value, (min(ends), max(ends)), units, resampled)


def critical_value(units: float) -> float:
    """What stands in for 1.96: the draws of few cases are too narrow, and their spread unsure."""
    return student(units) * ((units + 1) / (units - 1)) ** 0.5


def _draw(terms: list[Statistic], resampled: Unit) -> list[Floats]:
    """Each term's value in every draw: one row with the prior, and one without."""
    codes = [term.pairs.case if resampled is Unit.CASES else term.pairs.item for term in terms]
    unit = renumber(np.concatenate(codes))
    observed = [
        term.sums(_observed(term.pairs, row), unit.max() + 1)
        for term, row in zip(terms, np.split(unit, [len(codes[0])]), strict=False)
    ]
    totals = np.hsplit(weighted_totals(np.hstack(observed)), [observed[0].shape[1]])
    draws = []
    for stream, (term, total) in enumerate(zip(terms, totals, strict=False)):
        prior = term.sums(_prior(len(term.pairs.labels), term.sides, stream), DRAWS)
        prior *= len(term.pairs) / distinct(term.pairs.item)  # From one pair to one output.
        draws.append(np.stack([term.from_sums(total + prior), term.from_sums(total)]))
    return draws


def _observed(pairs: Pairs, row: Ints) -> Scores:
    return Scores(pairs.a, pairs.b, pairs.side_a, pairs.side_b, np.ones(len(pairs)), row)


def weighted_totals(sums: Floats) -> Floats:
    """The total of the cases' sums under each draw of their weights."""
    # Ordered by content, the cases get the same weights whatever their codes.
    mixer = np.random.default_rng(SEED).random(sums.shape[1])
    sums = sums.take(np.argsort(np.einsum("ij,j->i", sums, mixer)), axis=0)
    weights = _weights(EXACT_CASES)
    if len(sums) <= EXACT_CASES:
        return (sums.T @ weights[: len(sums)]).T

    # The normal limit fails where a few cases hold a rare level, so the most unusual stay exact.
    leverage = np.einsum("ij,ij->i", sums @ np.linalg.pinv(sums.T @ sums, hermitian=True), sums)
    order = np.argpartition(-leverage, EXACT_CASES)
    unusual, rest = sums.take(order[:EXACT_CASES], axis=0), sums.take(order[EXACT_CASES:], axis=0)
    variances, axes = np.linalg.eigh(rest.T @ rest)
    spread = (axes * np.sqrt(variances.clip(0))) @ axes.T
    noise = np.random.default_rng([SEED, 0, 1]).standard_normal((len(spread), DRAWS))
    return (unusual.T @ weights + spread @ noise).T + np.einsum("ij->j", rest)


@cache
def _weights(cases: int) -> Floats:
    return np.random.default_rng([SEED, 0, 2]).standard_exponential((cases, DRAWS))


@lru_cache(maxsize=8)
def _prior(levels: int, sides: int, stream: int) -> Scores:
    """One imaginary pair for each draw, broken like a stick into pieces that fall on random cells.

    This has the law of a Gamma(1 / cells) weight on every cell, at a cost that ignores the scale.
    """
    rng = np.random.default_rng([SEED, stream, 3])
    kept = rng.random((DRAWS, PRIOR_PIECES))
    mass = rng.standard_exponential((DRAWS, 1)) * -np.diff(kept.cumprod(axis=1), prepend=1)
    a, b = rng.integers(levels, size=(2, mass.size))
    side_a = rng.integers(sides, size=mass.size)
    side_b = (side_a + rng.integers(1, sides, size=mass.size)) % sides
    return Scores(a, b, side_a, side_b, mass.ravel(), np.repeat(np.arange(DRAWS), PRIOR_PIECES))
