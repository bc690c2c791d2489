"""Drawings kept as files: a folder or zip of MODEL/CASE.svg, or a single .svg."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile, ZipInfo

from scoring.errors import BadInput
from scoring.formats import cells, limits
from scoring.formats.archives import check_expansion, is_workbook, is_zip, open_zip
from scoring.formats.cases import CaseRow, read_case_table
from scoring.formats.columns import MissingColumns
from scoring.formats.decoding import open_text
from scoring.formats.tables import open_file

_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson"}
_SVG_SUFFIX = re.compile(r"\.svg$", re.IGNORECASE)
_UTF8_NAME = 0x800  # A zip member's flag.


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # From the top of the folder or zip.
    open: Callable[[], IO[bytes]]

    def load(self) -> io.BytesIO:
        try:
            with self.open() as stream:
                data = stream.read(limits.ROW_SIZE + 1)
        except OSError as error:
            raise BadInput(f"{self} can't be read: {error.strerror or error}.") from None
        limits.check_size(str(self), len(data), limits.ROW_SIZE)
        return io.BytesIO(data)

    def __str__(self) -> str:
        return cells.storable(str(self.path))


@dataclass(frozen=True)
class Drawing:
    model: str
    case: str
    file: File

    def text(self) -> str:
        # A drawing that is not even text is a broken output, not a reason to refuse the rest.
        with open_text(self.file.load(), errors="replace") as text:
            return text.read()


class Folder:
    def __init__(self, files: Iterable[File]) -> None:
        found = list(islice(files, limits.FOLDER_FILES + 1))
        if len(found) > limits.FOLDER_FILES:
            raise BadInput(limits.TOO_MANY_FILES)
        found.sort(key=lambda file: file.path.parts)
        self._svgs = [file for file in found if file.path.suffix.lower() == ".svg"]
        self._tables = [file for file in found if file.path.suffix.lower() in _TABLE_SUFFIXES]
        if not self._svgs:
            raise BadInput("There is no .svg file here. Lay drawings out as MODEL/CASE.svg.")

    def drawings(self) -> list[Drawing]:
        """List the drawings. Those that lie in no folder have the model ""."""
        first, drawings = self._svgs[0], []
        for file in self._svgs:
            path = file.path
            if len(path.parts) != len(first.path.parts) or path.parts[:-2] != first.path.parts[:-2]:
                raise BadInput(f"{first} and {file} are not both laid out as MODEL/CASE.svg.")
            with cells.within(str(file)):
                model = cells.optional_name(path.parent.name) or ""
                drawings.append(Drawing(model, cells.identifier(path.stem), file))
        return drawings

    def cases(self) -> dict[str, CaseRow]:
        """Read the tables beside the drawings that have the columns case and prompt."""
        depth = len(self._svgs[0].path.parts)
        found: dict[str, tuple[File, CaseRow]] = {}
        for file in self._tables:
            if len(file.path.parts) > depth:
                continue
            table = file.load()
            with cells.within(str(file)), suppress(MissingColumns):
                for case in read_case_table(table, ["case", "prompt"]):
                    name = _SVG_SUFFIX.sub("", case.case)
                    other, known = found.setdefault(name, (file, case))
                    if (known.prompt, known.expect) != (case.prompt, case.expect):
                        cause = f"{other} describes the case {cells.quoted(name)} differently."
                        raise BadInput(cause, row=case.row)
        return {name: case for name, (_, case) in found.items()}


def holds_drawings(path: Path) -> bool:
    """Tell a folder, a zip or a drawing from a table."""
    if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where access is denied.)
        return True
    with open_file(path) as stream:
        if not is_zip(stream):
            return path.suffix.lower() == ".svg"
        with open_zip(stream) as archive:
            return not is_workbook(archive) and path.suffix.lower() not in (".ods", ".xlsb")


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    if path.is_dir():
        yield Folder(_walk(path))
        return
    with open_file(path) as stream:
        if not is_zip(stream):
            yield Folder([File(PurePosixPath(path.name), partial(_open, path))])
            return
        with open_zip(stream) as archive:
            check_expansion(archive, limits.FILE_BYTES)
            yield Folder(_members(archive))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"  # "~$" marks Excel's lock files.


def _walk(top: Path) -> Iterator[File]:
    def refuse(error: OSError) -> None:
        raise BadInput(f"{error.filename} can't be read: {error.strerror}.")

    for folder, subfolders, names in os.walk(top, onerror=refuse, followlinks=True):
        subfolders[:] = [name for name in subfolders if not _is_clutter(name)]
        for name in names:
            path = Path(folder, name)
            if not _is_clutter(name) and path.is_file():
                yield File(PurePosixPath(*path.relative_to(top).parts), partial(_open, path))


def _members(archive: ZipFile) -> Iterator[File]:
    for member in archive.infolist():
        name = _member_name(member).replace("\\", "/")  # Older Windows tools write backslashes.
        path = PurePosixPath(name.lstrip("/"))
        if not name.endswith("/") and not any(map(_is_clutter, path.parts)):
            yield File(path, partial(archive.open, member))


def _member_name(member: ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then reads them as cp437."""
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename
