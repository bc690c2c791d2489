"""A figure with its interval, and what counts as one independent draw behind it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.stats.cells import ENOUGH_IN_A_CELL
from scoring.stats.distributions import student_quantile

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

FEWEST_CASES = 10


class Unit(StrEnum):
    """What an interval treats as independent."""

    CASES = "cases"
    OUTPUTS = "outputs"


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval, or the reason that there is none."""

    value: float | None
    interval: tuple[float, float] | None = None
    units: int = 0  # How many cases or outputs stand behind the interval.
    resampled: Unit | None = None
    why: str | None = None  # A sentence, whenever the value or the interval is None.

    def above(self, bar: float) -> bool:
        """Whether the whole interval is above the bar, on enough data to say so."""
        return self.interval is not None and self.units >= FEWEST_CASES and self.interval[0] > bar

    def below(self, bar: float) -> bool:
        """Whether the whole interval is below the bar, on enough data to say so."""
        return self.interval is not None and self.units >= FEWEST_CASES and self.interval[1] < bar

    @property
    def thin(self) -> bool:
        """Whether too few cases stand behind it for a sub-score to mean much."""
        few = self.units < ENOUGH_IN_A_CELL or self.resampled is Unit.OUTPUTS
        return few and self.value is not None

    @property
    def caveat(self) -> str | None:
        """The sentence to show beside an interval that does not reach beyond its prompts."""
        if self.resampled is not Unit.OUTPUTS:
            return None
        return (
            f"With under {FEWEST_CASES} cases, outputs were resampled instead of cases, "
            "so the result holds for these prompts only."
        )

    def as_json(self, name: str) -> dict[str, Any]:
        return {
            name: self.value,
            "interval": list(self.interval) if self.interval else None,
            "resampled": self.resampled and self.resampled.value,
            "why": self.why,
        }


def renumber(codes: Any) -> Ints:
    """Number the distinct codes 0, 1, 2, … in their order."""
    codes = np.asarray(codes)
    if codes.dtype.kind == "i" and codes.size and 0 <= codes.min() <= codes.max() < 10 * codes.size:
        return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]  # Several times faster than a sort.
    return np.unique(codes, return_inverse=True)[1]


def sorted_once(codes: Ints) -> Ints:
    """What `np.unique` gives, several times quicker."""
    codes = np.sort(codes)
    return codes[np.diff(codes, prepend=codes[:1] - 1) != 0]


def distinct(codes: Ints) -> int:
    """How many different values some renumbered codes hold."""
    return int(np.count_nonzero(np.bincount(codes)))


def independent_units(case: Ints, item: Ints) -> tuple[Ints, int, Unit]:
    """Each row's unit and the number of units: cases, or outputs when cases are too few."""
    unit = renumber(case)
    if unit.max() + 1 >= FEWEST_CASES:
        return unit, int(unit.max()) + 1, Unit.CASES
    unit = renumber(item)
    return unit, int(unit.max()) + 1, Unit.OUTPUTS


def student(units: float) -> float:
    """The 97.5% point of Student's t for a mean of so many units."""
    return student_quantile(0.975, units - 1)
