"""Read the mapped values of each row, and look at a file whose columns aren't known yet."""

import ast
import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from scoring.errors import BadInput
from scoring.formats import cells, delimited, json_rows, limits, workbooks
from scoring.formats.archives import is_zip
from scoring.formats.columns import Column
from scoring.formats.decoding import open_text
from scoring.formats.tables import Progress, open_file, read_table
from scoring.text.fields import MISSING, at_path
from scoring.traffic.options import Mapping

Record = dict[str, Any]

_TOP_ROWS = 200


def read_records(path: Path, mapping: Mapping, progress: Progress) -> Iterator[tuple[int, Record]]:
    """Give each row's number and its cells by column. `value_at` looks into them."""
    if not mapping.header:
        return _numbered(path)
    # "a.b" may be a column of that name, or the key b in the column a.
    names = list({name: None for each in mapping.paths for name in (each, _steps(each)[0])})
    columns = [Column(name, nested=True) for name in names]
    rows = read_table(path, columns, progress=progress)
    return ((row[0], dict(zip(names, row[1:], strict=True))) for row in rows)


def value_at(record: Record, path: str) -> Any:
    if not path or (found := record.get(path, "")) != "":
        return found if path else ""
    column, rest = _steps(path)
    found = at_path(structure(record.get(column)), rest) if rest else None
    return "" if found is MISSING or found is None else found


def _steps(path: str) -> tuple[str, str]:
    if "[" in path:
        path = re.sub(r"\[(-?\d+)\]", r".\1", path)
    column, _, rest = path.partition(".")
    return column, rest


def structure(value: Any) -> Any:
    """Open a cell that holds a list or an object, as JSON or as pandas writes one."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
        if re.match(r"\s*[\[{]+'", value) and len(value) < limits.MB:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return json.loads(json.dumps(ast.literal_eval(value.strip())))
    return value


def top_records(path: Path) -> list[Record]:
    """The first rows, by the names in the file's header."""
    top = list(islice(_raw_rows(path), _TOP_ROWS))
    if not top or not isinstance(top[0], list):
        return [row for row in top if isinstance(row, dict)]
    # Titles above the header have fewer cells than it does.
    widths = [sum(bool(cell.strip()) for cell in row) for row in top]
    usual = Counter(filter(None, widths)).most_common(1) or [(0, 0)]
    above = next(place for place, width in enumerate(widths) if width >= usual[0][0])
    header = [cells.text(cell) for cell in top[above]]
    return [dict(zip(header, row, strict=False)) for row in top[above + 1 :] or [header] if row]


def top_numbered(path: Path) -> list[Record]:
    """The first rows of a file that has no header."""
    return [record for _, record in islice(_numbered(path), _TOP_ROWS)]


def _numbered(path: Path) -> Iterator[tuple[int, Record]]:
    width = 0
    for row, values in enumerate(_raw_rows(path), 1):
        if not isinstance(values, list):
            raise BadInput("These rows have named keys, so the mapping needs a header.", row=row)
        if any(cells.as_text(value).strip() for value in values):
            width = width or len(values)
            if len(values) != width:
                raise BadInput(f"The first row has {width} cells, and this {len(values)}.", row=row)
            yield row, {str(place): value for place, value in enumerate(values, 1)}


def _raw_rows(path: Path) -> Iterator[Any]:
    """Every row as a list or an object. The table reader needs a header's names beforehand."""
    with open_file(path) as stream:
        if is_zip(stream):
            for sheet in sorted(workbooks.load_sheets(stream), key=lambda s: -s.height)[:1]:
                yield from map(workbooks.cell_texts, sheet.to_python(skip_empty_area=False))
            return
        try:
            with open_text(stream) as text:
                head = text.read(1 << 16)
                text.seek(0)
                if json_rows.is_json(head):
                    rows = json_rows.json_records(json_rows.Scanner(text), [Column("messages")])
                    yield from (record for _, record in rows)
                    return
                if declared := delimited.SEPARATOR_LINE.match(head):
                    text.readline()
                separator = declared[1] if declared else _separator(head)
                csv.field_size_limit(limits.ROW_SIZE)
                yield from csv.reader(
                    delimited.bounded_lines(text), delimiter=separator, strict=True
                )
        except UnicodeError:
            raise BadInput("The file is not text in one encoding. Save it as UTF-8.") from None
        except csv.Error as error:
            raise BadInput(delimited.explain_error(error)) from None


def _separator(head: str) -> str:
    """The one that cuts the most rows into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        top = delimited.top_rows(head, separator)
        widths = Counter(len(row) for row in top if len(row) > 1)
        rows, width = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
        # Commas in the rows of a lone column don't make it several.
        return (rows, width) if 2 * rows > sum(map(bool, top)) or width > 2 else (0, 0)

    return max(delimited.SEPARATORS, key=regularity)
