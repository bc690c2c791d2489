"""Opening a zip, which a workbook is too."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from scoring.errors import BadInput
from scoring.formats import limits

_DAMAGE = (BadZipFile, EOFError, OSError, NotImplementedError, zlib.error, lzma.LZMAError)
_DIRECTORY_LENGTH, _END_PLACE = 5, 9  # In zipfile's reading of the end record.
_SHORTEST_ENTRY, _ZIP64_END = 46, 76  # Bytes.


def is_zip(stream: IO[bytes]) -> bool:
    stream.seek(0)
    return stream.read(4) in (b"PK\3\4", b"PK\5\6")


def is_workbook(archive: ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


@contextmanager
def open_zip(
    stream: IO[bytes], opener: Any = ZipFile, *damage: type[Exception]
) -> Iterator[ZipFile]:
    """Open a zip, and refuse it if it proves damaged, now or while it is read."""
    faults: tuple[type[Exception], ...] = (*_DAMAGE, *damage, ValueError)
    try:
        _check_count(stream)
        with opener(stream) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise BadInput("The zip has a password. Save it without one.")
            yield archive
    except faults as error:
        raise BadInput(f"The file is damaged or cut off ({error}).") from None


def _check_count(stream: IO[bytes]) -> None:
    """Before zipfile, which loads the whole directory, whatever number of entries it states."""
    if not (end := zipfile._EndRecData(stream)):  # type: ignore[attr-defined]
        return
    length, start = end[_DIRECTORY_LENGTH], end[_END_PLACE]
    if length <= _SHORTEST_ENTRY * limits.FOLDER_FILES:
        return
    limits.check_size("The zip's list of files", length, limits.ZIP_DIRECTORY_BYTES)
    stream.seek(max(0, start - length - _ZIP64_END))
    blocks = iter(lambda: stream.read(limits.MB), b"")
    if sum(block.count(b"PK\1\2") for block in blocks) > limits.FOLDER_FILES:
        raise BadInput(limits.TOO_MANY_FILES)


def check_expansion(archive: ZipFile, limit: int) -> None:
    # The stated sizes can be trusted: zipfile reads no more of a member than its size.
    size = sum(member.file_size for member in archive.infolist())
    limits.check_size("Unzipped, the file", size, limit)
