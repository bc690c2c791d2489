"""The columns that a reader wants, and finding them in a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from scoring.errors import BadInput
from scoring.formats import limits
from scoring.formats.cells import folded, quoted

# A row's number, and its cells as text.
Rows = Iterator[tuple[int, Sequence[str]]]


@dataclass(frozen=True)
class Column:
    name: str
    parse: Callable[[str], Any] = str  # It gets "" where an optional column is absent.
    required: bool = False
    long: bool = False  # Its cells may be large, so their values are not cached.
    nested: bool = False  # It holds JSON objects or lists.


class MissingColumns(BadInput):
    """The table is not of the kind that was asked for."""

    header: Sequence[str] = ()


def find_header(rows: Iterable[Sequence[str]], columns: Sequence[Column]) -> tuple[int, int]:
    """Give the most columns that one of the top rows names, and the first such row's index."""
    wanted = {folded(column.name) for column in columns}
    counts = [
        len(wanted.intersection(map(_header_key, row))) for row in islice(rows, limits.HEADER_ROWS)
    ]
    most = max(counts, default=0)
    return most, counts.index(most) if most else 0


def locate(header: Sequence[str], columns: Sequence[Column], row: int) -> list[int]:
    """Give each column's place in the header, or -1 for an optional one that is absent."""
    keys = [_header_key(cell) for cell in header]
    places = []
    for column in columns:
        key = folded(column.name)
        if keys.count(key) > 1:
            raise BadInput("This column is there twice. Keep one.", row=row, column=column.name)
        places.append(keys.index(key) if key in keys else -1)
    missing = [c.name for c, place in zip(columns, places, strict=True) if c.required and place < 0]
    if missing:
        others = f" So {'are' if missing[2:] else 'is'} {', '.join(missing[1:])}."
        found = ", ".join(quoted(cell) for cell in header[:20] if cell.strip()) or "nothing"
        cause = f"This column is missing.{others if missing[1:] else ''} The row has {found}."
        lack = MissingColumns(cause, row=row, column=missing[0])
        lack.header = header
        raise lack
    return places


def is_filler(cells: Sequence[str], header: Sequence[str]) -> bool:
    """Say whether a row is empty, a ruled line, or the header again, as in joined files."""
    return cells == header or not any(cell.strip().strip("-=`") for cell in cells)


def _header_key(cell: str) -> str:
    return folded(cell) if len(cell) <= limits.NAME_LENGTH else ""
