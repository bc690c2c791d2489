"""Regular expressions that users wrote. The `regex` package can stop a match; `re` can't."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from scoring.formats.cells import quoted
from scoring.text.result import Undecided

SECONDS = 1.0
MAX_SIZE = 50_000

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{([\d\s]++)(?:,[\d\s]*+)?\}|.", re.DOTALL)


@lru_cache(maxsize=256)
def compiled(pattern: str) -> Any:
    """Raises ValueError, with the cause, for a pattern that can't be used."""
    import regex

    if len(pattern) > 10_000 or _unrolled_size(pattern) > MAX_SIZE:
        raise ValueError("This pattern is too long, or its counts in {} are too large")
    try:
        return regex.compile(pattern)
    except (regex.error, OverflowError, RecursionError, KeyError) as error:
        raise ValueError(f"This is not a regular expression: {error}") from None


def search(pattern: str, text: str) -> bool:
    with _limited(pattern):
        return bool(compiled(pattern).search(text, timeout=SECONDS))


def spans(pattern: str, text: str) -> list[tuple[int, int]]:
    with _limited(pattern):
        return [m.span() for m in compiled(pattern).finditer(text, timeout=SECONDS) if m[0]]


@contextmanager
def _limited(pattern: str) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, MemoryError):
        raise Undecided(f"The pattern {quoted(pattern)} takes too long. Simplify it.") from None
    except ValueError as error:
        raise Undecided(f"{error}.") from None


def _unrolled_size(pattern: str) -> int:
    """Compiling has no time limit, and writes x{1000} out a thousand times."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            groups.append(0)
        elif token[0] == ")" and groups[1:]:
            last = groups.pop()
            groups[-1] += last
        elif token[1]:
            count = max(1, int("".join(token[1].split())[:12] or 1))
            groups[-1] += last * (count - 1)
            last *= count
        elif not token[0].isspace():
            last = 1
            groups[-1] += 1
    return sum(groups)
