"""Streaming the long list inside a JSON document, which may be larger than memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scoring.errors import BadInput
from scoring.formats.decoding import open_text
from scoring.formats.json_rows import Scanner
from scoring.formats.tables import open_file

Report = Callable[[float], None]


@contextmanager
def scanning(path: Path, report: Report) -> Iterator[tuple[Scanner, Callable[[], None]]]:
    """Give a scanner, and a function that reports how far it is."""
    with open_file(path) as stream, open_text(stream) as text:
        size = path.stat().st_size
        try:
            yield Scanner(text), lambda: report(stream.tell() / size)
        except UnicodeError:
            raise BadInput("The file is cut off, or is not text in one encoding.") from None
