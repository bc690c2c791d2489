"""A kappa held against its threshold, and how many more ratings would settle an open one."""

import math
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from scoring.stats.bootstrap import critical_value
from scoring.stats.distributions import normal_quantile
from scoring.stats.estimates import FEWEST_CASES, Estimate
from scoring.stats.tables import Agreement

POWER = 0.8  # How often the figure settles the verdict, if the true kappa is the estimate.
PRACTICAL_RATINGS = 10_000  # Or as many as there are already, if that is more.
FIRST_LOOK = 30  # Outputs to ask for while there are too few to extrapolate from.


class Verdict(StrEnum):
    AGREES = "agrees"
    REVISE = "revise"
    UNSURE = "unsure"


@dataclass(frozen=True)
class MoreRatings:
    """What would settle an unsure verdict. The counts are None when no number can be given."""

    sentence: str
    ratings: int | None = None  # Further human ratings, at the present overlap.
    cases: int | None = None  # The further cases that would hold them.


@dataclass(frozen=True)
class Decision:
    """The verdict on a kappa."""

    kappa: Estimate  # Under the weights that the verdict uses.
    verdict: Verdict
    under_threshold: bool  # The estimate itself, whatever its interval.
    more: MoreRatings | None  # For every unsure verdict, and no other.

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict.value,
            "verdict_kappa": self.kappa.value,
            "verdict_interval": self.kappa.interval and list(self.kappa.interval),
            "under_threshold": self.under_threshold,
            "more": self.more and asdict(self.more),
        }


def decide(kappa: Estimate, threshold: float, sample: Agreement, ratings: int) -> Decision:
    """Judge a kappa that rests on `sample`, which took so many human ratings."""
    under = kappa.value is not None and kappa.value < threshold
    if kappa.above(threshold):
        return Decision(kappa, Verdict.AGREES, under, None)
    if kappa.below(threshold):
        return Decision(kappa, Verdict.REVISE, under, None)
    return Decision(kappa, Verdict.UNSURE, under, _more(kappa, threshold, sample, ratings))


def _more(kappa: Estimate, threshold: float, sample: Agreement, ratings: int) -> MoreRatings:
    def grown(growth: float, sentence: str) -> MoreRatings:
        more = round_up(ratings * (growth - 1))
        cases = math.ceil(more * sample.cases / ratings)
        return MoreRatings(sentence.format(f"{more:,}"), more, cases)

    if not sample.n:
        return MoreRatings("No output has the scores to compare yet.")
    if sample.n < FEWEST_CASES:
        return grown(FIRST_LOOK / sample.n, "Too few outputs to tell: get about {} more ratings.")
    if kappa.value is None or kappa.interval is None:
        return MoreRatings("Every score is the same, so kappa needs more varied outputs.")

    most = 1 + max(PRACTICAL_RATINGS / ratings, 1)
    growth = np.geomspace(1.05, most, 500)
    low, high = kappa.interval
    reach = kappa.value - low if kappa.value > threshold else high - kappa.value
    error = reach / critical_value(kappa.units)
    # The interval shrinks, while the new ratings alone can move its centre.
    critical = np.array([critical_value(round(units)) for units in kappa.units * growth])
    future_reach = critical * error / np.sqrt(growth)
    wander = normal_quantile(POWER) * error * np.sqrt(growth - 1) / growth
    enough = growth[future_reach + wander < abs(kappa.value - threshold)]
    if not enough.size:
        return MoreRatings(
            f"Kappa is so near {threshold:g} that no practical number of ratings would settle it."
        )
    return grown(enough[0], "About {} more ratings would likely settle it.")


def round_up(count: float) -> int:
    """To two significant figures: the rest would be false precision."""
    step = 10 ** max(len(str(int(count))) - 2, 0)
    return math.ceil(count / step) * step
