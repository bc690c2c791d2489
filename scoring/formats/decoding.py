"""Bytes to text."""

import io
import re
from functools import partial
from typing import IO

# What Excel, Notepad and PowerShell write. UTF-16 and UTF-32 need their byte-order mark:
# without one, they can't be told from UTF-8 that holds NULs. cp1250 is left out: on a few
# accents it wins over cp1252 too often, and makes "niño" into "nińo".
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030"),
)
_LONE_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]")


def open_text(stream: IO[bytes], errors: str = "surrogatepass") -> io.TextIOWrapper:
    """Wrap a seekable stream, leaving its line ends as they are."""
    import chardet

    encoding = chardet.detect(_sample(stream), include_encodings=ENCODINGS)["encoding"]
    return io.TextIOWrapper(stream, encoding or "utf-8", errors, newline="")


def _sample(stream: IO[bytes]) -> bytes:
    """ASCII reads alike in all these encodings, so the sample starts where it ends."""
    stream.seek(0)
    blocks = iter(partial(stream.read, 1 << 16), b"")
    sample = next((block for block in blocks if not block.isascii()), b"") + stream.read(16384)
    start = len(sample) - len(sample.lstrip(bytes(range(128))))
    sample = sample[start - start % 4096 :][:20480]
    stream.seek(0)
    # A reply may hold a lone surrogate, which says nothing against the file's being UTF-8.
    return _LONE_SURROGATE.sub("\ufffd".encode(), sample)
