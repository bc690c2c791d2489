"""A file's rows, one a score, gathered into one sheet for each item and rater."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter
from typing import Any, NamedTuple

from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow
from scoring.spool import Spool

MAX_LEVELS = 101


class ItemName(NamedTuple):
    """How a file names an item. What it leaves out is empty."""

    item: str
    case: str
    model: str

    def __str__(self) -> str:
        return ", ".join(f"{key} “{value}”" for key, value in self._asdict().items() if value)


@dataclass(slots=True)
class Sheet:
    name: ItemName
    first: RatingRow
    rows: dict[str, RatingRow]  # By dimension.

    def scores(self, dimensions: Iterable[str], missing: float) -> tuple[float, ...]:
        return tuple([self.rows[d].score if d in self.rows else missing for d in dimensions])


class Sheets:
    """A file's sheets. It is read to the end at once, and they are kept on disk.

    With `by_study`, one output rated in two studies is two items.
    """

    def __init__(self, rows: Iterable[RatingRow], *, by_study: bool = False) -> None:
        # Each with the first row that has it.
        self.dimensions: dict[str, RatingRow] = {}
        self.raters: dict[str, RatingRow] = {}
        self._scores: dict[int, RatingRow] = {}
        self._names_in_full: set[bool] = set()  # Whether rows with an `item` have case and model.
        key = attrgetter("item", "case", "model", "rater", *["study"] * by_study)
        self._runs = Spool((same, self._noted(list(run))) for same, run in groupby(rows, key))
        if not self.dimensions:
            raise BadInput("The file holds no scores.")
        self.first = next(iter(self.dimensions.values()))

    def _noted(self, run: list[RatingRow]) -> list[tuple[Any, ...]]:
        """Takes neighbouring rows of one sheet."""
        first = run[0]
        self.raters.setdefault(first.rater, first)
        if first.item:
            self._names_in_full.add(bool(first.case and first.model))
        for row in run:
            self._scores.setdefault(row.score, row)
            if (other := self.dimensions.setdefault(row.dimension, row)).rubric != row.rubric:
                raise BadInput(
                    f"{row.dimension} is rated under “{row.rubric}” here, and under "
                    f"“{other.rubric}” in row {other.row}. Ratings of different rubric versions "
                    "are never pooled: take one study at a time.",
                    row=row.row,
                    column="rubric",
                )
        return list(map(tuple, run))

    def __iter__(self) -> Iterator[Sheet]:
        """An item's case and model are filled in where only some rows give them."""
        if len(self._names_in_full) < 2:
            yield from self._as_given()
            return
        full = Spool(((s.name.item,), s.name) for s in self._as_given() if all(s.name))
        for sheet in self._as_given():
            if sheet.name.item and not all(sheet.name):
                fuller = {name for name in full[(sheet.name.item,)] if fits(sheet.name, name)}
                sheet.name = fuller.pop() if len(fuller) == 1 else sheet.name
            yield sheet

    def _as_given(self) -> Iterator[Sheet]:
        for runs in self._runs.groups():
            first, *others = map(RatingRow._make, chain.from_iterable(runs))
            name = ItemName(first.item or "", first.case or "", first.model or "")
            rows = {first.dimension: first}
            for row in others:
                if (twin := rows.setdefault(row.dimension, row)).score != row.score:
                    raise BadInput(
                        f"“{row.rater}” gave {name} a {twin.score} for {row.dimension} in row "
                        f"{twin.row}, and a {row.score} here. If these are two outputs, give "
                        "each its own `item`.",
                        row=row.row,
                        column="score",
                    )
            yield Sheet(name, first, rows)

    def scale(self, *, covering: Iterable[int] = ()) -> range:
        """Every whole number from the lowest score to the highest."""
        scores = [*self._scores, *covering]
        if max(scores) - min(scores) >= MAX_LEVELS:
            raise BadInput(
                f"Scores run from {min(scores)} to {max(scores)}, and a scale has at most "
                f"{MAX_LEVELS} levels.",
                row=self._scores[max(self._scores, key=abs)].row,
                column="score",
            )
        return range(min(scores), max(scores) + 1)

    def refuse_off_scale(self, scale: Iterable[int]) -> None:
        levels = set(scale)
        for score, row in self._scores.items():
            if score not in levels:
                cause = f"{score} is not on the scale {', '.join(map(str, sorted(levels)))}."
                raise BadInput(cause, row=row.row, column="score")


def fits(given: ItemName, known: ItemName) -> bool:
    return all(part in ("", whole) for part, whole in zip(given, known, strict=True))
