"""Reading and writing a table in any of its forms."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from operator import call
from pathlib import Path
from typing import IO, Any, Literal

from scoring.errors import BadInput
from scoring.formats import limits
from scoring.formats.archives import is_zip
from scoring.formats.cells import as_text
from scoring.formats.columns import Column, Rows
from scoring.formats.decoding import open_text
from scoring.formats.delimited import guard, read_delimited, unguard
from scoring.formats.json_rows import all_keys, cells_of, is_json, read_json
from scoring.formats.workbooks import read_workbook

Progress = Callable[[float], None] | None
Source = Path | IO[bytes]  # A stream must be seekable.

_ROWS_A_REPORT = 1000
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_SURROGATE = re.compile("[\ud800-\udfff]")


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is a folder or a pipe. Give a file.")
        with path.open("rb") as stream:
            limits.check_size("The file", path.stat().st_size, limits.FILE_BYTES)
            yield stream
    except OSError as error:
        raise BadInput(f"{path} can't be read: {error.strerror}.") from None


def read_table(
    source: Source, columns: Sequence[Column], *, progress: Progress = None
) -> Iterator[tuple[Any, ...]]:
    """Give each row's number, then its value for each column. The content tells the form.

    Equal cells may give one and the same object, so treat the values as read-only.
    """
    report = progress or (lambda share: None)
    row = 0
    with open_file(source) if isinstance(source, Path) else source as stream:
        try:
            with _open_rows(stream, columns, report) as (rows, unescape):
                for values in _parsed(rows, columns, unescape):
                    row = values[0]
                    yield values
        except UnicodeError:
            where = f"After row {row}, the" if row else "The"
            cause = "file is cut off, or is not text in one encoding. Save it as UTF-8."
            raise BadInput(f"{where} {cause}") from None
    if not row:
        raise BadInput("The file has no rows.")
    report(1.0)


def read_records(
    records: Iterable[tuple[int, dict[str, Any]]], columns: Sequence[Column]
) -> Iterator[tuple[Any, ...]]:
    """Read numbered objects as `read_table` would from a JSON file."""
    return _parsed(cells_of(records, columns), columns, str)


def json_keys(path: Path) -> list[str]:
    """What stands for a header where rows are objects; empty for tables of other forms."""
    with open_file(path) as stream:
        if is_zip(stream):
            return []
        with open_text(stream, errors="replace") as text:
            head = text.read(1 << 16)
            text.seek(0)
            return all_keys(text) if is_json(head) else []


def _parsed(
    rows: Rows, columns: Sequence[Column], unescape: Callable[[str], str]
) -> Iterator[tuple[Any, ...]]:
    parsers = [_parser(column, unescape) for column in columns]
    for row, cells in rows:
        try:
            values = (row, *map(call, parsers, cells))
        except BadInput as error:
            raise BadInput(error.cause, row=row, column=error.column) from None
        yield values


@contextmanager
def _open_rows(
    stream: IO[bytes], columns: Sequence[Column], report: Callable[[float], None]
) -> Iterator[tuple[Rows, Callable[[str], str]]]:
    """Give a table's rows, and the way to undo what its form does to a cell."""
    if is_zip(stream):
        yield read_workbook(stream, columns, report), str
        return
    stream.seek(0)
    if stream.read(4) == _OLD_WORKBOOK:
        raise BadInput("This workbook is an old .xls, or has a password. Save it as plain xlsx.")
    size = stream.seek(0, io.SEEK_END)

    def reporting(rows: Rows) -> Rows:
        for first in rows:
            report(stream.tell() / size)
            yield first
            yield from islice(rows, _ROWS_A_REPORT - 1)

    with open_text(stream) as text:
        head = text.read(1 << 16)
        text.seek(0)
        if not head.strip():
            raise BadInput("The file is empty.")
        if is_json(head):
            yield reporting(read_json(text, columns)), str
        else:
            yield reporting(read_delimited(text, head, columns)), unguard


def _parser(column: Column, unescape: Callable[[str], str]) -> Callable[[str], Any]:
    def parse(cell: str) -> Any:
        try:
            return column.parse(unescape(cell))
        except BadInput as error:
            raise BadInput(error.cause, column=column.name) from None

    cached = lru_cache(maxsize=16_384)(parse)
    if column.nested:  # Slow to check and often repeated, but it may hold a whole picture.
        return lambda cell: cached(cell) if len(cell) < 2000 else parse(cell)
    return parse if column.long else cached


def write_table(
    rows: Iterable[Mapping[str, object]], columns: Sequence[str], format: Literal["csv", "jsonl"]
) -> Iterator[bytes]:
    """Give a table as UTF-8, a row at a time. A key that a row lacks is written as empty."""
    if format == "jsonl":
        encode = json.JSONEncoder(default=str).encode
        for row in rows:
            record = {column: _finite(row.get(column)) for column in columns}
            # ASCII escapes keep lone surrogates, and the line breaks that only Unicode knows.
            yield f"{encode(record)}\n".encode()
    else:
        yield _csv_line(columns)
        for row in rows:
            yield _csv_line(map(row.get, columns))


def _finite(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _csv_cell(value: object) -> str:
    if isinstance(value, str):  # Most start with a letter or digit, which needs no guard.
        return value if value[:1].isalnum() else guard(value)
    return str(value).lower() if isinstance(value, int) else as_text(_finite(value))


def _csv_line(values: Iterable[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(map(_csv_cell, values))
    try:
        return line.getvalue().encode()
    except UnicodeEncodeError:  # UTF-8 has no way to hold a lone surrogate.
        return _SURROGATE.sub("\ufffd", line.getvalue()).encode()
