"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from typing import TextIO

from scoring.errors import BadInput
from scoring.formats import limits
from scoring.formats.columns import Column, Rows, find_header, is_filler, locate

# Text that a spreadsheet would run. Text that looks guarded already is guarded again, so that
# taking one apostrophe off always gives back what was written.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
# The first wins ties and occurs in no typed text: it keeps the commas in a lone column.
SEPARATORS = "\x1f,\t;|"


def guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_delimited(text: TextIO, head: str, columns: Sequence[Column]) -> Rows:
    """Give the wanted cells of each row. `head` is a copy of the text's beginning."""
    csv.field_size_limit(limits.ROW_SIZE)
    separators = SEPARATORS
    if declared := SEPARATOR_LINE.match(head):  # Excel shows no row for this line.
        separators, head = declared[1], head[declared.end() :]
        text.readline()
    separator = max(separators, key=lambda each: find_header(top_rows(head, each), columns)[0])
    top = top_rows(head, separator)
    above = find_header(top, columns)[1]
    # Spaces after a separator are padding only if the header has them too: a reply may begin so.
    padded = any(cell.startswith(" ") for cell in top[above][1:]) and all(
        cell.startswith(" ") for cell in top[above][1:] if cell
    )
    reader = csv.reader(
        bounded_lines(text), delimiter=separator, skipinitialspace=padded, strict=True
    )

    row = 0
    try:
        for row, header in enumerate(reader, 1):  # noqa: B007
            if row > above:
                break
        pick = itemgetter(*locate(header, columns, row), -1)
        width = None
        for row, cells in enumerate(reader, above + 2):
            # Most rows start with a letter or digit, which settles it at a fraction of the cost.
            if (cells == header or not cells or not cells[0][:1].isalnum()) and is_filler(
                cells, header
            ):
                continue
            if len(cells) != width:
                _check_width(cells, header, row, first=width is None)
                width = len(cells)
            cells.append("")  # What absent columns, at place -1, hold.
            yield row, pick(cells)
    except csv.Error as error:
        raise BadInput(explain_error(error), row=row + 1) from None


def top_rows(head: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
        rows.extend(islice(reader, limits.HEADER_ROWS))
    return rows or [[]]


def bounded_lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(limits.ROW_SIZE):
        if len(line) == limits.ROW_SIZE:
            raise csv.Error("line larger than limit")
        yield line


def _check_width(cells: list[str], header: list[str], row: int, *, first: bool) -> None:
    """Rows may differ from the header by trailing separators, if they do so from the first."""
    if len(cells) == len(header):
        return
    unmatched = cells[len(header) :] + header[len(cells) :]
    if first and not any(cell.strip() for cell in unmatched):
        return
    hint = (
        "Put quotes around any cell that holds the separator."
        if len(cells) > len(header)
        else "Is the file cut off, or does a cell hold a line break without quotes around it?"
    )
    raise BadInput(
        f"The header has {len(header)} cells, and this row {len(cells)}. {hint}", row=row
    )


def explain_error(error: csv.Error) -> str:
    if "larger than" in str(error):
        return limits.ROW_TOO_LARGE
    if "end of data" in str(error):
        return "A quote opens here and never closes. Is the file cut off?"
    return 'A quoted cell is not closed, or holds a quote that is not doubled ("").'
