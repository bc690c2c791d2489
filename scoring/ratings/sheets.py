"""A file's rows, one a score, gathered into one sheet for each item and rater."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow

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
    rows: dict[str, RatingRow] = field(default_factory=dict)  # By dimension.


def gather(rows: Iterable[RatingRow], *, by_study: bool = False) -> list[Sheet]:
    """With `by_study`, one output rated in two studies is two items."""
    sheets: dict[tuple[str | None, ...], Sheet] = {}
    rubrics: dict[str, RatingRow] = {}
    for row in rows:
        key = (row.item, row.case, row.model, row.rater, row.study if by_study else None)
        if (sheet := sheets.get(key)) is None:
            name = ItemName(row.item or "", row.case or "", row.model or "")
            sheet = sheets[key] = Sheet(name, row)
        if (twin := sheet.rows.setdefault(row.dimension, row)).score != row.score:
            raise BadInput(
                f"“{row.rater}” gave {sheet.name} a {twin.score} for {row.dimension} in row "
                f"{twin.row}, and a {row.score} here. If these are two outputs, give each its "
                "own `item`.",
                row=row.row,
                column="score",
            )
        if (other := rubrics.setdefault(row.dimension, row)).rubric != row.rubric:
            raise BadInput(
                f"{row.dimension} is rated under “{row.rubric}” here, and under “{other.rubric}” "
                f"in row {other.row}. Ratings of different rubric versions are never pooled: "
                "take one study at a time.",
                row=row.row,
                column="rubric",
            )
    if not sheets:
        raise BadInput("The file holds no scores.")
    return _completed(list(sheets.values()))


def _completed(sheets: list[Sheet]) -> list[Sheet]:
    """Fill in an item's case and model where only some rows give them."""
    full: dict[str, set[ItemName]] = {}
    for name in {sheet.name for sheet in sheets}:
        full.setdefault(name.item, set()).add(name)
    for sheet in sheets:
        if sheet.name.item and not all(sheet.name) and len(full[sheet.name.item]) > 1:
            fuller = [
                name for name in full[sheet.name.item] if all(name) and fits(sheet.name, name)
            ]
            sheet.name = fuller[0] if len(fuller) == 1 else sheet.name
    return sheets


def fits(given: ItemName, known: ItemName) -> bool:
    return all(part in ("", whole) for part, whole in zip(given, known, strict=True))


def dimensions_of(sheets: Iterable[Sheet]) -> list[str]:
    return list(dict.fromkeys(dimension for sheet in sheets for dimension in sheet.rows))


def scale_of(sheets: Iterable[Sheet], *, covering: Iterable[int] = ()) -> range:
    """Every whole number from the lowest score to the highest."""
    rows = {row.score: row for sheet in sheets for row in sheet.rows.values()}
    scores = [*rows, *covering]
    if max(scores) - min(scores) >= MAX_LEVELS:
        raise BadInput(
            f"Scores run from {min(scores)} to {max(scores)}, and a scale has at most "
            f"{MAX_LEVELS} levels.",
            row=rows[max(rows, key=abs)].row,
            column="score",
        )
    return range(min(scores), max(scores) + 1)


def refuse_off_scale(sheets: Iterable[Sheet], scale: Iterable[int]) -> None:
    levels = set(scale)
    for sheet in sheets:
        for row in sheet.rows.values():
            if row.score not in levels:
                cause = f"{row.score} is not on the scale {', '.join(map(str, sorted(levels)))}."
                raise BadInput(cause, row=row.row, column="score")
