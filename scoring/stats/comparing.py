"""Paired tests between models. The t-test decides; the bootstrap and Wilcoxon stand beside it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from scoring.stats.distributions import normal_cdf, normal_quantile, student_cdf, student_quantile
from scoring.stats.estimates import FEWEST_CASES, Estimate, Floats, Ints, Unit, student
from scoring.stats.means import Linear, Series, tidy
from scoring.stats.powered import mean_of
from scoring.stats.verdicts import FIRST_LOOK, POWER, round_up

ALPHA = 0.05


@dataclass(frozen=True, eq=False)
class Difference:
    """Model a minus model b, on the cases that both have."""

    linear: Linear | None
    cases: Ints  # Those on which both have a mean,
    means: Floats  # and these means: a's row, then b's.

    @property
    def units(self) -> int:
        return self.linear.units if self.linear else 0

    @cached_property
    def error(self) -> float:
        return tidy(math.sqrt(self.linear.variance)) if self.linear else 0

    @cached_property
    def estimate(self) -> Estimate:
        if self.linear is None:
            return Estimate(None, why="No case has a score for both models.")
        value = tidy(self.linear.value)
        if self.units < 2:
            return Estimate(value, units=1, why="One case is too few for an interval.")
        reach = float(student(self.units)) * self.error or unseen_share(self.units, ALPHA / 2)
        return Estimate(value, (value - reach, value + reach), self.units, Unit.CASES)

    @cached_property
    def p(self) -> float | None:
        if (value := self.estimate.value) is None or self.units < 2:
            return None
        if not self.error:  # t is undefined when every case moves alike: the sign test's p.
            return 2.0 ** (1 - self.units) if value else 1.0
        return float(2 * student_cdf(-abs(value) / self.error, self.units - 1))

    @property
    def worst(self) -> float:
        """The lowest difference that can't be ruled out: a one-sided 95% bound.

        The t bound alone would trust a small sample in which few cases happened to move.
        """
        if self.linear is None or self.units < 2:
            return -math.inf
        reach = student_quantile(1 - ALPHA, self.units - 1) * self.error
        return self.linear.value - math.hypot(reach, unseen_share(self.units, ALPHA))

    @cached_property
    def _draws(self) -> Floats | None:
        return self.linear.draws().round(12) if self.linear and self.units > 1 else None

    @cached_property
    def bootstrap(self) -> Estimate:
        """The difference with the paired bootstrap's percentile interval."""
        if self._draws is None:
            return self.estimate
        low, high = map(tidy, np.quantile(self._draws, [ALPHA / 2, 1 - ALPHA / 2]))
        return replace(self.estimate, interval=(low, high))

    @property
    def bootstrap_p(self) -> float | None:
        if (draws := self._draws) is None:
            return None
        beyond = min(np.count_nonzero(draws <= 0), np.count_nonzero(draws >= 0))
        return min(1.0, 2 * (int(beyond) + 1) / (len(draws) + 1))

    @cached_property
    def moves(self) -> Floats:
        return (self.means[0] - self.means[1]).round(12)

    def moved_most(self, count: int) -> list[tuple[int, float, float]]:
        """Each case's code, with a's and b's mean on it."""
        sizes = np.abs(self.moves)
        least = np.sort(sizes)[-count:][:1]  # So that few need the slower, stable sort.
        largest = np.flatnonzero(sizes >= least)
        order = largest[np.argsort(-sizes[largest], kind="stable")[:count]]
        return [
            (int(self.cases[at]), tidy(self.means[0, at]), tidy(self.means[1, at]))
            for at in order
            if self.moves[at]
        ]

    def cases_to_show(self, gap: float, tail: float) -> int:
        """How many cases in all would likely put the interval's end within `gap` of its centre."""
        if self.units < FEWEST_CASES:
            return FIRST_LOOK
        normal = (
            self.units
            * (self.error * (normal_quantile(1 - tail) + normal_quantile(POWER)) / gap) ** 2
        )
        for_t = normal_quantile(1 - tail) ** 2 / 2
        return round_up(max(math.hypot(normal + for_t, math.log(tail) / gap), self.units + 1))


def difference(a: Series, b: Series) -> Difference:
    alike = np.array_equal(a.cases, b.cases)
    shared = a.cases if alike else np.intersect1d(a.cases, b.cases, assume_unique=True)
    a, b = a.on(shared), b.on(shared)
    means = np.array([a.case_means, b.case_means])
    paired = ~np.isnan(means).any(axis=0)
    # Scores without a partner are dropped, but for three reasons: a judge ties them together, the
    # two were rated on different samples, or broken cases, which need no rating, would be favoured.
    same_sample = 2 * paired.sum() >= min(a.units, b.units)
    if a.judge is None and same_sample and not (a.broken.any() or b.broken.any()):
        a, b = a.on(shared[paired]), b.on(shared[paired])
    return Difference(mean_of(a, minus=b), shared[paired], means[:, paired])


def unseen_share(cases: int, tail: float) -> float:
    """The largest share of all cases that so many could have missed: the rule of three."""
    return 1 - tail ** (1 / cases)


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. Tests that could not be made don't count."""
    ranked = sorted((p, place) for place, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = highest = min(1.0, max(highest, (len(ranked) - rank) * p))
    return adjusted


def wilcoxon(moves: Floats) -> float | None:
    """The signed-rank test's two-sided p, without the cases that did not move."""
    if len(moves) < 2:
        return None
    moves = moves[moves != 0]
    if not (count := len(moves)):
        return 1.0
    _, group, ties = np.unique(np.abs(moves), return_inverse=True, return_counts=True)
    doubled = (2 * np.cumsum(ties) - ties + 1)[group]  # Twice each midrank: whole numbers.
    smaller = min(doubled[moves > 0].sum(), doubled[moves < 0].sum())
    if count > 50 or (count > 13 and len(ties) < count):
        spread = math.sqrt(np.square(doubled, dtype=float).sum()) / 2
        return float(2 * normal_cdf((smaller - doubled.sum() / 2) / spread))
    chances = np.eye(1, doubled.sum() + 1)[0]
    for rank in doubled:
        chances = (chances + np.roll(chances, rank)) / 2
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    difference: Difference
    p_adjusted: float | None
    family: int  # How many pairs Holm's correction ran over.

    @property
    def verdict(self) -> str:
        found = self.difference
        if self.p_adjusted is None or self.p_adjusted >= ALPHA or found.units < FEWEST_CASES:
            return "inconclusive"
        return "a" if (found.estimate.value or 0) > 0 else "b"

    @property
    def winner(self) -> str | None:
        return {"a": self.a, "b": self.b}.get(self.verdict)

    def settling(self, tolerance: float) -> tuple[int | None, str]:
        """For an inconclusive pair, the cases in all that would settle it, and a sentence."""
        if self.winner:
            return None, ""
        found, tail = self.difference, ALPHA / 2 / max(self.family, 1)
        if found.units < FEWEST_CASES:
            return FIRST_LOOK, f"Too few cases to tell: score about {FIRST_LOOK} for both."
        size, ends = abs(found.estimate.value or 0), found.estimate.interval or ()
        if size >= tolerance / 2 and size:
            needed = found.cases_to_show(size, tail)
            return needed, f"About {needed:,} cases in all would likely settle it."
        if not tolerance or max(map(abs, ends)) < tolerance:
            return found.units, "Any difference is too small to matter: no more cases are needed."
        needed = found.cases_to_show(tolerance - size, ALPHA / 2)
        return needed, f"About {needed:,} cases in all would likely show that they are level."


def compare_all(models: Mapping[str, Series]) -> list[Pair]:
    """Every pair of models on one metric, under one Holm correction."""
    names = list(combinations(models, 2))
    found = [difference(models[a], models[b]) for a, b in names]
    adjusted = holm([each.p for each in found])
    family = sum(p is not None for p in adjusted)
    rows = zip(names, found, adjusted, strict=True)
    return [Pair(a, b, each, p, family) for (a, b), each, p in rows]
