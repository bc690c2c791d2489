"""JSON and JSON Lines: a list of objects, or objects one after another."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TextIO

from scoring.errors import BadInput
from scoring.formats import limits
from scoring.formats.cells import as_text, quoted, unique_keys
from scoring.formats.columns import Column, Rows, find_header, locate

_CHUNK = 1 << 18
# Joined files leave byte-order marks between rows; pasted ones, comments and Markdown fences.
_GAP = re.compile(r"(?:[\s,\ufeff]+|(?://|```)[^\r\n]*)*+")
_START = re.compile(_GAP.pattern + r"""(\[\s*([\[\]{]|$)|\{\s*(["'}]|$))""")
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=unique_keys)


def is_json(head: str) -> bool:
    """Tell JSON from a CSV file, even one whose title begins with a bracket."""
    return bool(_START.match(head))


def read_json(text: TextIO, columns: Sequence[Column]) -> Rows:
    """Give the wanted cells of each object, numbered by its line, or by its place in a list."""
    return cells_of(json_records(Scanner(text), columns), columns)


def all_keys(text: TextIO) -> list[str]:
    """Give every key that any row has."""
    records = json_records(Scanner(text), [Column("rater")])
    return list({key: None for _, row in records if isinstance(row, dict) for key in row})


def first_keys(text: TextIO) -> Iterator[str]:
    """Give the first object's keys, each before its value is read."""
    scanner = Scanner(text)
    scanner.take("[")
    for key in scanner.keys():  # noqa: SIM118
        yield key
        scanner.value()


def cells_of(records: Iterable[tuple[int, Any]], columns: Sequence[Column]) -> Rows:
    @lru_cache(maxsize=64)
    def places_for(keys: tuple[str, ...]) -> list[int]:
        return locate(keys, columns, row)

    for row, record in records:
        if not isinstance(record, dict):
            cause = f'A row must be an object such as {{"{columns[0].name}": …}}'
            raise BadInput(f"{cause}, not {quoted(as_text(record) or 'null')}.", row=row)
        if record:
            values = [*record.values(), ""]  # Absent columns, at place -1, are empty.
            cells = [values[place] for place in places_for(tuple(record))]
            for index, value in enumerate(cells):
                if type(value) is not str:
                    cells[index] = _spell(value, columns[index], row)
            yield row, cells


def _spell(value: object, column: Column, row: int) -> str:
    if isinstance(value, dict | list) and not column.nested:
        cause = "This must be text or a number, not a list or an object."
        raise BadInput(cause, row=row, column=column.name)
    return as_text(value)


def json_records(scanner: "Scanner", columns: Sequence[Column]) -> Iterator[tuple[int, Any]]:
    if scanner.peek() == "[":
        yield from scanner.items()
        if scanner.peek():
            raise BadInput(f"The list has ended, but line {scanner.line} holds more.")
        return
    first = True
    while scanner.peek():
        row = scanner.line
        record = scanner.value(row)
        if first and not scanner.peek() and (rows := _wrapped_rows(record, columns)):
            yield from enumerate(rows, 1)
        else:
            yield row, record
        first = False


def _wrapped_rows(record: object, columns: Sequence[Column]) -> list[Any] | None:
    """Find the rows in a document such as {"title": …, "rows": […]}."""
    if not isinstance(record, dict) or find_header([list(record)], columns)[0]:
        return None
    lists = [v for v in record.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    return lists[0] if len(lists) == 1 else None


class Scanner:
    """Reads one JSON value at a time from a window that moves along the text."""

    def __init__(self, text: TextIO) -> None:
        self.text, self.window, self.at, self.line = text, text.read(_CHUNK), 0, 1
        self.at_end = False
        self.line_end = "\r" if "\r" in self.window[:-1] and "\n" not in self.window else "\n"

    def peek(self) -> str:
        """Move to the next value or bracket, and give its first character, or "" at the end."""
        while True:
            gap = _GAP.match(self.window, self.at)
            self._move(gap.end() if gap else self.at)
            if self.at < len(self.window) or not self._extend():
                return self.window[self.at : self.at + 1]

    def take(self, bracket: str) -> bool:
        found = self.peek() == bracket
        self.at += found
        return found

    def items(self) -> Iterator[tuple[int, Any]]:
        """Give the values of the list that starts here, numbered from 1."""
        self.take("[")
        row = 1
        while not self.take("]"):
            if not self.peek():
                raise BadInput("The list never closes. Is the file cut off?", row=row)
            yield row, self.value(row)
            row += 1

    def keys(self) -> Iterator[str]:
        """Give the keys of the object that starts here. The caller reads each one's value."""
        if not self.take("{"):
            raise BadInput(f"Line {self.line} should start a JSON object.")
        while not self.take("}"):
            key = self.value()
            if not (isinstance(key, str) and self.take(":")):
                raise BadInput(f"Line {self.line} is not valid JSON. Is the file cut off?")
            self.peek()
            yield key

    def rows(self) -> Iterator[tuple[int, Any]]:
        """Give the rest of the text's rows, be they a list or lines."""
        return json_records(self, [Column("data"), Column("provider")])

    def rows_at(self, *path: str) -> Iterator[tuple[int, Any]]:
        """Give the values of the list under these keys of the object that starts here."""
        for key in self.keys():
            if key == path[0] and self.peek() == ("{" if path[1:] else "["):
                yield from self.rows_at(*path[1:]) if path[1:] else self.items()
            else:
                self.skip()

    def skip(self) -> None:
        """Pass over a value. A list may be of any length."""
        for _ in self.items() if self.peek() == "[" else [self.value()]:
            pass

    def value(self, row: int | None = None) -> Any:
        # A number that the window cuts short would parse, and a row would be read twice.
        if len(self.window) - self.at < _CHUNK // 16 and not self.at_end:
            self._extend()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.window, self.at)
            except json.JSONDecodeError as error:
                rest = self.window[error.pos : error.pos + 40]
                in_string = error.msg.startswith("Unterminated")
                # Only an error at the window's edge can be cured by reading on.
                if in_string or len(rest) < 40:
                    if len(self.window) - self.at > limits.ROW_SIZE:
                        raise BadInput(limits.ROW_TOO_LARGE, row=row) from None
                    if self._extend():
                        continue
                if in_string or not rest.strip():
                    cause = "The JSON stops partway. Is the file cut off?"
                else:
                    cause = f"This is not valid JSON: {error.msg}, at {quoted(rest.strip())}."
            except BadInput as error:
                cause = error.cause
            except (RecursionError, ValueError):
                cause = "The JSON is too deeply nested, or a number in it is too long."
            else:
                self._move(end)
                return value
            raise BadInput(cause, row=row)

    def _move(self, to: int) -> None:
        if self.window.find(self.line_end, self.at, to) >= 0:  # Far quicker than counting none.
            self.line += self.window.count(self.line_end, self.at, to)
        self.at = to

    def _extend(self) -> bool:
        rest = self.window[self.at :]
        more = self.text.read(max(_CHUNK, min(len(rest), limits.ROW_SIZE + 1 - len(rest))))
        self.window, self.at, self.at_end = rest + more, 0, not more
        return bool(more)
