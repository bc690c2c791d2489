"""Find the JSON in a reply, and compare values."""

import json
import re
from contextlib import suppress
from typing import Any, NoReturn

from scoring.errors import BadInput
from scoring.formats.cells import storable, unique_keys
from scoring.text.reply import fenced
from scoring.text.result import Undecided

# A list of numbers counts only at the start of a line or after a colon: "[1]" may be a footnote.
_START = re.compile(
    r"""\{(?=\s*+(?:["'}]|\w++:))|\[(?=\s*+[{"])
      | (?:^|(?<=:[ ])|(?<=`))\[(?=\s*+(?:[\[\]]|-?[\d.]++\s*+(?:,|\]`?\.?$)|true|false|null))""",
    re.VERBOSE | re.MULTILINE,
)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not allowed")


DECODER = json.JSONDecoder(parse_constant=_refuse, object_pairs_hook=unique_keys)


def json_values(text: str) -> list[Any]:
    """Every outermost value, from the fences if they hold any. Broken JSON is never repaired."""
    with suppress(ValueError, BadInput):
        return [DECODER.decode(text)]
    blocks = [body for language, body in fenced(text) if language in ("", "json", "jsonc")]
    return [value for block in blocks for value in _scan(block)] or _scan(text)


def _scan(text: str) -> list[Any]:
    if text[:1] not in "[{":
        with suppress(ValueError, BadInput):
            return [DECODER.decode(text)]
    values, position = [], 0
    while start := _START.search(text, position):
        try:
            value, position = DECODER.raw_decode(text, start.start())
        except (ValueError, BadInput) as error:  # Reading on would find its sound inner parts.
            raise Undecided(f"The reply's JSON is broken: {str(error).rstrip('.')}.") from None
        values.append(value)
    return values


def identity(value: Any) -> Any:
    """A hashable form that is equal where JSON values are: 1 equals 1.0, but not true."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return ("list", *map(identity, value))
    return ("bool", value) if isinstance(value, bool) else value


def shown(value: Any) -> str:
    text = storable(json.dumps(value, ensure_ascii=False, default=str))
    return text if len(text) <= 80 else f"{text[:80]}…"
