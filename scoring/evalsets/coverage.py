"""How a version's cases spread over its tags."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import prod

from scoring.errors import BadInput
from scoring.evalsets import tallies
from scoring.evalsets.models import Version
from scoring.stats.cells import ENOUGH_IN_A_CELL

DIFFICULTIES = ("easy", "medium", "hard")
MOST_ON_AN_AXIS = 30
MOST_EMPTY_CELLS = 1000
MOST_AXES = 6

Value = str | None  # None where a case lacks the tag.


@dataclass(frozen=True)
class Cell:
    tags: dict[str, Value]
    count: int

    @property
    def lacking(self) -> int:
        return max(0, ENOUGH_IN_A_CELL - self.count)


@dataclass(frozen=True)
class HeatMap:
    down: list[Value]
    across: list[Value]
    rows: list[list[Cell]]
    left_out: int  # Cases whose value is too rare to get a row or a column.


@dataclass(frozen=True)
class Coverage:
    """The full matrix: every combination of the values that its axes have."""

    axes: list[str]
    counts: tallies.Counts

    def values(self, axis: str) -> list[Value]:
        """The commonest first, apart from difficulties, where a missing one is a gap too."""
        totals = self._totals([axis])
        found = [value for (value,) in sorted(totals, key=lambda v: (-totals[v], str(v)))]
        if axis.lower() == "difficulty" and set(found) - {None} <= set(DIFFICULTIES):
            return [*DIFFICULTIES, *([None] if None in found else [])]
        return found

    @property
    def size(self) -> int:
        """A cell with a missing tag counts only if it holds cases: nobody should fill it."""
        return prod(map(len, self._named())) + sum(None in cell for cell in self.counts)

    @property
    def thin_count(self) -> int:
        return self.size - sum(count >= ENOUGH_IN_A_CELL for count in self.counts.values())

    def thin(self) -> list[Cell]:
        """The fullest first, since those are real and the cheapest to mend; then empty ones."""
        started = [cell for cell, count in self.counts.items() if count < ENOUGH_IN_A_CELL]
        started.sort(key=lambda cell: (-self.counts[cell], str(cell)))
        empty = (cell for cell in product(*self._named()) if cell not in self.counts)
        return [
            Cell(dict(zip(self.axes, cell, strict=True)), self.counts[cell])
            for cell in (*started, *islice(empty, MOST_EMPTY_CELLS))
        ]

    def heat_map(self, down: str, across: str) -> HeatMap:
        """The same axis twice gives one column."""
        totals, rows = self._totals([down, across]), self.values(down)[:MOST_ON_AN_AXIS]
        columns = self.values(across)[:MOST_ON_AN_AXIS] if across != down else []
        cells = [
            [Cell({down: row, across: column}, totals[row, column]) for column in columns or [row]]
            for row in rows
        ]
        shown = sum(cell.count for row in cells for cell in row)
        return HeatMap(rows, columns, cells, totals.total() - shown)

    def _named(self) -> list[list[Value]]:
        return [[v for v in self.values(axis) if v is not None] for axis in self.axes]

    def _totals(self, axes: list[str]) -> tallies.Counts:
        places = [self.axes.index(axis) for axis in axes]
        totals: tallies.Counts = Counter()
        for cell, count in self.counts.items():
            totals[tuple(cell[place] for place in places)] += count
        return totals


def coverage(version: Version, axes: Sequence[str] = ()) -> Coverage:
    """Over these tags; by default, task type, difficulty, input form and language."""
    keys = tallies.tag_keys(version)
    if unknown := [axis for axis in axes if axis not in keys]:
        known = ", ".join(keys[:20]) or "none yet"
        raise BadInput(f"No case of {version} has the tag “{unknown[0]}”. Tags: {known}.")
    chosen = list(dict.fromkeys(axes)) or tallies.usual_axes(keys)
    if len(chosen) > MOST_AXES:
        raise BadInput(f"Choose {MOST_AXES} tags at most.")
    return Coverage(chosen, tallies.by_tags(version, chosen))


def describe(cell: Mapping[str, Value]) -> str:
    return ", ".join(f"no {key}" if v is None else f"{key} {v}" for key, v in cell.items())
