"""Wide rating sheets: a row for each item and rater, and a column for each dimension."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.columns import Column, MissingColumns
from scoring.formats.raters import label_studio_rater, level
from scoring.formats.tables import Progress, json_keys, read_table

_LONG_ONLY = {"dimension", "score"}
_LIKE_DIMENSION = {"criterion", "criteria", "aspect", "metric"}  # A long table, misnamed.
# Headers of numbers that are no scores, as lower-case words.
_BOOKKEEPING = re.compile(
    r"|row|index|no|number|n|sample|seed|epoch|order|batch|round|version|width|height|size|bytes"
    r"|prompt|output|kind|date|year|day|week|latency|cost|unnamed \d+|column ?\d+"
    r"|(.* )?(id|at|ms|usd|tokens|time|timestamp|seconds|minutes|duration|count)"
    r"|(total|sum|mean|average|avg)( .*)?"
)


def read_wide(
    path: Path, columns: Sequence[Column], lack: MissingColumns, progress: Progress
) -> Iterator[tuple[Any, ...]]:
    """Give what `read_table` would for the same scores, one a row; or raise `lack` after all."""
    header = json_keys(path) or lack.header
    keys = {cells.folded(name) for name in header}
    if keys & (_LONG_ONLY | _LIKE_DIMENSION) or not keys & {"rater", "annotator"}:
        raise lack
    shared = [_wide(column, keys) for column in columns if column.name not in _LONG_ONLY]
    known = {cells.folded(column.name) for column in shared}
    others = [n for n in header if cells.folded(n) not in known and not _is_bookkeeping(n)]
    report = progress or (lambda share: None)
    names = _holding_scores(path, shared, others, lambda share: report(share / 2))
    if not names:
        raise lack
    [dimension] = (column.parse for column in columns if column.name == "dimension")
    dimensions = [dimension(name) for name in names]
    scores = [Column(name, _score, nested=True) for name in names]
    notes = [Column(f"{name} comment", cells.text, long=True) for name in names]
    fields = [column.name for column in columns if column.name not in _LONG_ONLY]
    table = read_table(path, shared + scores + notes, progress=lambda s: report((1 + s) / 2))
    for row, *values in table:
        common, rest = dict(zip(fields, values, strict=False)), values[len(fields) :]
        for name, score, note in zip(dimensions, rest, rest[len(names) :], strict=False):
            if score is not None:
                if not common["rater"]:
                    raise BadInput("A name is needed here.", row=row, column="rater")
                own = {"dimension": name, "score": score, "comment": note or common["comment"]}
                yield row, *((common | own)[column.name] for column in columns)


def _wide(column: Column, keys: set[str]) -> Column:
    """Such sheets are people's unless they say otherwise. Label Studio's CSV is one of them."""
    of_label_studio = keys >= {"annotationid", "annotator"}
    if column.name == "rater_kind" and "raterkind" not in keys:
        return Column(column.name, lambda cell: "human")
    if column.name == "rater":
        if of_label_studio:
            return Column("annotator", lambda cell: cell and label_studio_rater(cell.strip()))
        name = "rater" if "rater" in keys else "annotator"
        return replace(column, name=name, parse=cells.optional_identifier)
    if column.name == "item" and "item" not in keys and of_label_studio:
        return Column("id", lambda cell: f"task-{cells.identifier(cell)}")
    if column.name == "comment" and "comment" not in keys:
        return replace(column, name=min(keys & {"comments", "note", "notes"}, default="comment"))
    return column


def _is_bookkeeping(name: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", name[:400].casefold()))
    return bool(_BOOKKEEPING.fullmatch(words)) or words.endswith(" comment")


def _holding_scores(
    path: Path, shared: list[Column], names: list[str], progress: Progress
) -> list[str]:
    """Half its cells being scores makes a column a dimension, so a slip in one is reported."""

    def vote(cell: str) -> int | None:
        return None if cells.is_missing(cell) else 1 if level(cell) is not None else -1

    tallies: dict[str, int] = {}
    columns = [Column(name, vote, nested=True) for name in names]
    for _, *votes in read_table(path, [*columns, *shared], progress=progress):
        for name, given in zip(names, votes, strict=False):
            if given:
                tallies[name] = tallies.get(name, 0) + given
    return [name for name in names if tallies.get(name, -1) >= 0]


def _score(cell: str) -> int | None:
    found = level(cell)
    try:
        return cells.score(cell if found is None else str(found))
    except BadInput as error:
        raise BadInput(f"{error.cause} If this column is no dimension, delete it.") from None
