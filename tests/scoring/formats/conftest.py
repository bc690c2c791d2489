import json

import openpyxl
import pytest

from scoring.errors import BadInput


@pytest.fixture
def file(tmp_path):
    """Write text, bytes, or a list of objects as JSON Lines. The name tells a reader nothing."""

    def write(content, name="upload"):
        if isinstance(content, list):
            content = "".join(f"{json.dumps(row)}\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.fixture
def refusal():
    def catch(read, *args, **kwargs):
        with pytest.raises(BadInput) as caught:
            list(read(*args, **kwargs))
        return caught.value

    return catch
