"""Bytes to text."""

import io
from functools import partial
from typing import IO

# What Excel, Notepad and PowerShell write. UTF-16 and UTF-32 need their byte-order mark:
# without one, they can't be told from UTF-8 that holds NULs.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "cp949", "gb18030"),
)


def open_text(stream: IO[bytes], errors: str = "surrogatepass") -> io.TextIOWrapper:
    """Wrap a seekable stream, leaving its line ends as they are."""
    import chardet

    encoding = chardet.detect(_sample(stream), include_encodings=ENCODINGS)["encoding"]
    return io.TextIOWrapper(stream, encoding or "utf-8", errors, newline="")


def _sample(stream: IO[bytes]) -> bytes:
    """ASCII reads alike in all these encodings, so the sample starts where it ends."""
    stream.seek(0)
    blocks = iter(partial(stream.read, 4096), b"")
    sample = next((block for block in blocks if not block.isascii()), b"") + stream.read(65536)
    stream.seek(0)
    return sample
