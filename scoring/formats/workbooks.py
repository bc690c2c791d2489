"""Excel workbooks (xlsx)."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from typing import IO, Any
from zipfile import ZipFile

from scoring.errors import BadInput
from scoring.formats import limits
from scoring.formats.archives import check_expansion, is_workbook, open_zip
from scoring.formats.cells import as_text, quoted
from scoring.formats.columns import Column, MissingColumns, Rows, find_header, is_filler, locate

_EXCEL_CELL_LENGTH = 32_767
# The address of a cell that holds something: an empty one, styled or not, closes itself.
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d{1,9})["'][^<>]{0,200}(?<!/)>""")


def read_workbook(
    stream: IO[bytes], columns: Sequence[Column], progress: Callable[[float], None]
) -> Rows:
    """Give the wanted cells of each row, from the one visible sheet that has the columns."""
    sheet = _choose_sheet(load_sheets(stream), columns)
    grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    above = find_header(map(cell_texts, grid), columns)[1]
    header = cell_texts(grid[above])
    places = locate(header, columns, above + 1)
    # A value merged down a column belongs to every row that it spans.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if top > above and left < len(header):
            for values in grid[top + 1 : bottom + 1]:
                values[left] = grid[top][left]

    for row, values in enumerate(grid[above + 1 :], above + 2):
        if row % 1000 == 0:
            progress(row / len(grid))
        cells = cell_texts(values)
        if is_filler(cells, header):
            continue
        cells.append("")  # What absent columns, at place -1, hold.
        for column, place in zip(columns, places, strict=True):
            if len(cells[place]) == _EXCEL_CELL_LENGTH:
                cause = "Excel cut this cell off at 32,767 characters. Use CSV or JSON Lines."
                raise BadInput(cause, row=row, column=column.name)
        yield row, [cells[place] for place in places]


def load_sheets(stream: IO[bytes]) -> list[Any]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with open_zip(stream) as archive:
        if not is_workbook(archive):
            raise BadInput("This is a zip or a kind of workbook other than xlsx. Save it as xlsx.")
        check_expansion(archive, limits.WORKBOOK_BYTES)
        if sum(_extent(archive, name) for name in archive.namelist()) > limits.SHEET_CELLS:
            raise BadInput(
                f"The sheets span more than {limits.SHEET_CELLS:,} cells. "
                "Delete stray cells far from the table, or save it as CSV."
            )
    stream.seek(0)
    try:
        with CalamineWorkbook.from_filelike(stream) as workbook:
            return [
                workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
                and sheet.typ == SheetTypeEnum.WorkSheet
            ]
    except CalamineError as error:
        raise BadInput(f"The workbook is damaged ({error}).") from None


def _extent(archive: ZipFile, name: str) -> int:
    """Count the cells from A1 to a sheet's last. Calamine sets memory aside for every one."""
    height, letters, tail = 0, {b"A"}, b""
    with archive.open(name) as part:
        while block := part.read(limits.MB):
            if found := _FILLED_CELL.findall(tail + block):
                letters.update(letter for letter, _ in found)
                height = max(height, *(int(row) for _, row in found))
            tail = block[-256:]
    width = 0
    for letter in max(letters, key=lambda each: (len(each), each)):
        width = width * 26 + letter - ord("A") + 1
    return height * width


def _choose_sheet(sheets: list[Any], columns: Sequence[Column]) -> Any:
    fitting, refusals = [], []
    for sheet in filter(lambda each: each.height, sheets):
        top = [cell_texts(row) for row in sheet.to_python(False, limits.HEADER_ROWS)]
        named, above = find_header(top, columns)
        try:
            locate(top[above], columns, above + 1)
            fitting.append((named, sheet))
        except MissingColumns as refusal:
            refusals.append((named, refusal))
    if not fitting:
        if not refusals:
            raise BadInput("The workbook is empty.")
        raise max(refusals, key=lambda each: each[0])[1]
    # A cover sheet may list the columns' names one below another: that is no second table.
    most = max(named for named, _ in fitting)
    tables = [sheet for named, sheet in fitting if named == most or named > 1]
    if len(tables) > 1:
        names = " and ".join(quoted(sheet.name) for sheet in tables)
        raise BadInput(
            f"The sheets {names} each hold such a table. Join them, or hide all but one."
        )
    return tables[0]


def cell_texts(values: Sequence[Any]) -> list[str]:
    return [value if type(value) is str else _text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time.min:
        return str(value.date())
    return as_text(getattr(value, "value", value))  # An error cell's value is "#REF!" or the like.
