"""Files of other tools, recognised by their content and read as if they were tables."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scoring.errors import BadInput
from scoring.formats.archives import is_zip, open_zip
from scoring.formats.decoding import open_text
from scoring.formats.json_rows import first_keys
from scoring.formats.limits import MB
from scoring.formats.tables import open_file

if TYPE_CHECKING:
    from scoring.formats.tools.entries import Entry

Reader = Callable[[Callable[[float], None]], Iterator["Entry"]]  # It takes a progress report.
_TOP_BYTES = 4 * MB


def reader_for(path: Path) -> Reader | None:
    """None for a file that no tool wrote. The readers are imported only when one is needed."""
    with open_file(path) as stream:
        if is_zip(stream):
            with open_zip(stream) as archive:
                names = set(archive.namelist())
            if "_journal/start.json" in names or names >= {"header.json", "summaries.json"}:
                from scoring.formats.tools.inspect_logs import archived_entries

                return partial(archived_entries, path)
            return None
        stream.seek(0)
        keys = _keys(stream.read(_TOP_BYTES))
    if keys & {"model", "rater"}:
        return None
    if keys >= {"annotations", "data"}:
        from scoring.formats.tools import label_studio

        return partial(label_studio.entries, path)
    if "eval" in keys and keys & {"status", "plan"}:
        from scoring.formats.tools import inspect_logs

        return partial(inspect_logs.entries, path)
    is_lines = keys >= {"promptIdx", "provider"}
    if is_lines or ("results" in keys and keys & {"evalId", "shareableUrl"}):
        from scoring.formats.tools import promptfoo

        return partial(promptfoo.entries, path, lines=is_lines)
    return None


def _keys(top: bytes) -> set[str]:
    """Those of the first JSON object, as far as the top of the file holds it."""
    keys: set[str] = set()
    with suppress(BadInput), open_text(io.BytesIO(top), errors="replace") as text:
        for key in first_keys(text):
            keys.add(key)
    return keys
