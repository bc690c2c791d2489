"""Files of ratings."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.columns import Column, MissingColumns
from scoring.formats.raters import BLIND, COMMENT, RATER, RATER_KIND, SET_ASIDE, RaterKinds
from scoring.formats.tables import Progress, read_records, read_table
from scoring.formats.tools import reader_for
from scoring.formats.tools.rows import rating_records
from scoring.formats.wide import read_wide


class RatingRow(NamedTuple):  # Several times quicker to make than a frozen dataclass.
    row: int
    item: str | None
    case: str | None
    model: str | None
    rater: str
    rater_kind: str
    dimension: str
    score: int
    comment: str = ""
    drawn: str = "random"
    blind: bool = True
    set_aside: bool = False
    flagged: bool = False
    rubric: str | None = None
    study: str | None = None


def read_ratings(path: Path, *, progress: Progress = None) -> Iterator[RatingRow]:
    """Give the rows that have a score. One without means "can't tell"."""
    spellings: dict[str, str] = {}

    def dimension(cell: str) -> str:
        name = cells.name(cell)
        return spellings.setdefault(cells.name_key(name), name)

    columns = (  # In the order of RatingRow's fields.
        Column("item", cells.optional_identifier),
        Column("case", cells.optional_identifier),
        Column("model", cells.optional_name),
        RATER,
        RATER_KIND,
        Column("dimension", dimension, required=True),
        Column("score", cells.score, required=True),
        COMMENT,
        Column("drawn", cells.one_of("random", "picked", "gold", default="random")),
        BLIND,
        SET_ASIDE,
        Column("flagged", cells.boolean(default=False)),
        Column("rubric", cells.optional_name),
        Column("study", cells.optional_name),
    )
    kinds, scored = RaterKinds(), False
    for rating in map(RatingRow._make, _table(path, columns, progress)):
        if not rating.item and not (rating.case and rating.model):
            cause = "Say what was rated: give an item, or a case and a model."
            raise BadInput(cause, row=rating.row, column="item")
        kinds.add(rating.row, rating.rater, rating.rater_kind)
        if rating.score is not None:
            scored = True
            yield rating
    if not scored:
        raise BadInput("No row has a score.", column="score")


def _table(path: Path, columns: Sequence[Column], progress: Progress) -> Iterator[tuple[Any, ...]]:
    """One score a row, whether the file is a long table, a wide one or another tool's."""
    if tool := reader_for(path):
        return read_records(rating_records(tool, progress), columns)
    rows = read_table(path, columns, progress=progress)
    try:
        return chain([next(rows)], rows)
    except MissingColumns as lack:
        return read_wide(path, columns, lack, progress)
