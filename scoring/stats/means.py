"""A model's mean on one metric, where some outputs are broken and only some are rated.

Every estimate here is a value and each case's share of its error. Shares of two models subtract
case by case, so with every output rated, a test on them is exactly the paired t-test.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from scoring.stats.bootstrap import DRAWS, SEED, critical_value, weighted_totals
from scoring.stats.distributions import normal_cdf
from scoring.stats.estimates import Estimate, Floats, Ints, Mask, Unit


@dataclass(frozen=True, eq=False)
class Series:
    """One model's outputs on one metric, as parallel arrays. NaN stands for no score."""

    case: Ints  # Codes that mean the same case for every model.
    score: Floats
    broken: Mask  # These count as the lowest score.
    scale: tuple[float, float] = (0, 1)
    judge: Floats | None = None  # A judge's scores, which sharpen the estimate of `score`.

    def __len__(self) -> int:
        return len(self.case)

    def where(self, mask: Mask) -> "Series":
        if mask.all():
            return self
        rows = np.flatnonzero(mask)
        judge = None if self.judge is None else self.judge[rows]
        return Series(self.case[rows], self.score[rows], self.broken[rows], self.scale, judge)

    def on(self, cases: Ints) -> "Series":
        if np.array_equal(self.cases, cases):
            return self
        return self.where(np.isin(self.cases, cases, assume_unique=True)[self.place])

    def without_judge(self) -> "Series":
        return self if self.judge is None else replace(self, judge=None)

    def judge_alone(self) -> "Series":
        scores = np.full(len(self), np.nan) if self.judge is None else self.judge
        return replace(self, score=scores, judge=None)

    @cached_property
    def _numbered(self) -> tuple[Ints, Ints]:
        return np.unique(self.case, return_inverse=True)

    @property
    def cases(self) -> Ints:
        """Each case once, in rising order: the order of every array by case."""
        return self._numbered[0]

    @property
    def place(self) -> Ints:
        return self._numbered[1]

    def total(self, values: Floats | Mask) -> Floats:
        return np.bincount(self.place, values, len(self.cases)).astype(float)

    @cached_property
    def rated(self) -> Mask:
        return ~np.isnan(self.score) & ~self.broken

    @cached_property
    def rated_cases(self) -> int:
        return int(np.count_nonzero(self.total(self.rated)))

    @cached_property
    def drawable(self) -> Floats:
        """By case, the share of its samples that are not broken."""
        return self.total(~self.broken) / np.bincount(self.place)

    @cached_property
    def case_means(self) -> Floats:
        """NaN for a case that has drawable outputs, and no score for any."""
        with np.errstate(invalid="ignore"):
            rated = self.total(np.where(self.rated, self.score, 0)) / self.total(self.rated)
        lowest = self.scale[0]
        return np.where(self.drawable > 0, lowest + self.drawable * (rated - lowest), lowest)

    @cached_property
    def units(self) -> int:
        """The cases that stand behind its mean. Broken ones say nothing of an unrated drawing."""
        return self.rated_cases if np.isnan(self.case_means).any() else len(self.cases)


@dataclass(frozen=True, eq=False)
class Linear:
    """An estimate, and by case the shares of its error, which add up to zero."""

    value: float
    errors: Floats
    units: int

    def __sub__(self, other: "Linear") -> "Linear":
        units = min(self.units, other.units)
        return Linear(self.value - other.value, self.errors - other.errors, units)

    @property
    def variance(self) -> float:
        return float(np.square(self.errors).sum()) * self.units / max(self.units - 1, 1)

    def draws(self) -> Floats:
        """The estimate under each draw of a Bayesian bootstrap over cases."""
        ones = np.ones(len(self.errors))
        moved, weight = weighted_totals(np.column_stack([self.errors * len(ones), ones])).T
        return self.value + moved / weight


def weighted_mean(series: Series, values: Floats, given: Mask) -> tuple[Linear, Floats]:
    """The mean over drawable outputs, from those `given`; and each case's weight in it."""
    count = series.total(given)
    weight = series.drawable * (count > 0)
    weight /= weight.sum()
    by_case = series.total(np.where(given, values, 0)) / count.clip(1)
    value = float((weight * by_case).sum())
    return Linear(value, weight * (by_case - value), int(np.count_nonzero(count))), weight


def plain_mean(series: Series) -> Linear | None:
    """Broken share × the lowest score + drawable share × rated mean. None if that is unknown."""
    if not series.units:
        return None
    lowest, cases = series.scale[0], len(series.cases)
    if series.broken.all():
        return Linear(float(lowest), np.zeros(cases), cases)
    rated, _ = weighted_mean(series, series.score, series.rated)
    share, height = float(series.drawable.mean()), rated.value - lowest
    errors = share * rated.errors + height * (series.drawable - share) / cases
    return Linear(lowest + share * height, errors, series.units)


def with_interval(mean: Linear | None, scale: tuple[float, float]) -> Estimate:
    """A bootstrap interval. Half an imaginary case at each end of the scale may widen it."""
    if mean is None:
        return Estimate(None, why="No output has a score yet.")
    value = float(np.clip(tidy(mean.value), *scale))
    if mean.units < 2:
        return Estimate(value, units=mean.units, why="One case is too few for an interval.")
    draws, prior = mean.draws(), _prior()
    widened = (mean.units * draws + prior @ np.array(scale)) / (mean.units + prior.sum(axis=1))
    tail = normal_cdf(-critical_value(mean.units))
    ends = np.quantile([draws, widened], [tail, 1 - tail], axis=1).clip(*scale)
    low, high = tidy(min(value, ends.min())), tidy(max(value, ends.max()))
    return Estimate(value, (low, high), mean.units, Unit.CASES)


def tidy(value: float) -> float:
    """Without the rounding noise of sums, so that equal means are equal."""
    return round(float(value), 12) + 0.0


def sample_variance(series: Series) -> float | None:
    """The variance between samples of one case, pooled. None if no case has two scores."""
    whole = ~np.isnan(series.case_means)[series.place]
    # Beside unrated drawings, broken outputs alone would pass for samples that agree.
    known = series.rated | (series.broken & whole)
    scores = np.where(series.rated, series.score, series.scale[0]) * known
    count = series.total(known)
    if not (freedom := (count - 1).clip(0).sum()):
        return None
    centred = scores - (series.total(scores) / count.clip(1))[series.place]
    return tidy(np.square(centred[known]).sum() / freedom)


@cache
def _prior() -> Floats:
    return np.random.default_rng([SEED, 0, 4]).standard_gamma(0.5, (DRAWS, 2))
