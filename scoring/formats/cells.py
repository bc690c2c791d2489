"""What one cell means. Every table form gives its cells as text, so each rule is here once.

A refusal from here names only the cause: the caller knows the row and the column.
"""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from scoring.errors import BadInput
from scoring.formats import limits

T = TypeVar("T")

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—"}
_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"}
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_COMMA_OF_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_POINT_OF_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_DECIMAL_COMMA = re.compile(r",\d+$")


def as_text(value: object) -> str:
    """Spell a JSON or spreadsheet value as a CSV file would."""
    if isinstance(value, str):
        return value
    if value is None or value != value:  # NaN is how pandas spells an empty cell.
        return ""
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def quoted(cell: str) -> str:
    """Show a cell in a message."""
    shown = re.sub(r"[\0-\x1f]", " ", storable(cell[:60]))
    return f'"{shown}{"…" if len(cell) > 60 else ""}"'


def storable(cell: str) -> str:
    """Replace what PostgreSQL can't hold: NULs and lone surrogates."""
    return _UNSTORABLE.sub("\ufffd", cell)


def folded(cell: str) -> str:
    """Reduce a header or a keyword to its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", cell).casefold())


def text(cell: str) -> str:
    return storable(cell).strip()


def prose(cell: str) -> str:
    """Read text that is hashed or compared, so must not depend on the system that saved it."""
    return text(cell).replace("\r\n", "\n").replace("\r", "\n")


def prompt(cell: str) -> str:
    return _not_an_error(prose(cell))


def _not_an_error(cell: str) -> str:
    if cell in _SPREADSHEET_ERRORS:
        raise BadInput(f"The cell holds the spreadsheet error {cell}.")
    return cell


def optional_name(cell: str) -> str | None:
    # macOS stores "é" as two characters, and most other systems as one.
    found = unicodedata.normalize("NFC", text(cell)).replace("\xa0", " ")
    if len(found) > limits.NAME_LENGTH:
        raise BadInput(f"{quoted(found)} is longer than {limits.NAME_LENGTH} characters.")
    return _not_an_error(found) or None


def name(cell: str) -> str:
    if found := optional_name(cell):
        return found
    raise BadInput("A name is needed here, but it is empty.")


def optional_identifier(cell: str) -> str | None:
    """Read a name that is often a number, which pandas and others write as 12.0."""
    found = optional_name(cell)
    return found[:-2] if found and found.endswith(".0") and found[:-2].isdecimal() else found


def identifier(cell: str) -> str:
    return optional_identifier(cell) or name(cell)


def name_key(name: str) -> str:
    """What two spellings of a dimension share if they differ only in letter case or spacing."""
    return "".join(name.casefold().split())


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


def number(cell: str) -> float | None:
    if is_missing(cell):
        return None
    digits = unicodedata.normalize("NFKC", cell[:400]).strip().replace("−", "-")
    if _COMMA_OF_THOUSANDS.fullmatch(digits):
        whole, fraction = digits.replace(",", ""), digits.replace(",", ".")
        raise BadInput(f"{quoted(cell)} could be {whole} or {fraction}. Write one of those.")
    if not _PLAIN_NUMBER.fullmatch(digits):
        if not (grouped := _GROUPED_NUMBER.fullmatch(digits)):
            raise BadInput(f"{quoted(cell)} is not a number.")
        digits = digits.replace(grouped[1], "")
    found = float(digits.replace(",", "."))
    if not math.isfinite(found) or len(cell) > 400:
        raise BadInput(f"{quoted(cell)} is too large.")
    return found


class Amounts:
    """Reads one file's times and costs. Among decimal commas, 2.500 may well mean 2500."""

    def __init__(self) -> None:
        self._comma = self._point = ""

    def read(self, cell: str) -> float | None:
        found, cell = number(cell), cell.strip()
        if found is None:
            return None
        if found < 0:
            raise BadInput(f"{quoted(cell)} is negative.")
        if _POINT_OF_THOUSANDS.fullmatch(cell):
            self._point = cell
        elif cell.count(",") == 1 and _DECIMAL_COMMA.search(cell):
            self._comma = cell
        if self._point and self._comma:
            raise BadInput(
                f"The file has a decimal comma in {quoted(self._comma)}, so {quoted(self._point)} "
                "could be thousands or a fraction. Write numbers without thousands separators."
            )
        return found


def whole_number(cell: str, low: int = 0, high: int = 2**31 - 1) -> int | None:
    found = number(cell)
    if found is None:
        return None
    if not found.is_integer():
        raise BadInput(f"{quoted(cell)} is not a whole number.")
    if not low <= found <= high:
        raise BadInput(f"{quoted(cell)} is not between {low:,} and {high:,}.")
    return int(found)


def score(cell: str) -> int | None:
    return whole_number(cell, -limits.SCORE, limits.SCORE)


def one_of(*choices: str, default: str | None = None) -> Callable[[str], str]:
    """Make a reader of keywords. Without a default, an empty cell is refused."""
    wanted = f"{', '.join(choices[:-1])} or {choices[-1]}"
    return _keywords({choice: choice for choice in choices}, default, wanted)


def boolean(*, default: bool) -> Callable[[str], bool]:
    meanings = dict.fromkeys(("true", "yes", "y", "t", "on", "1", "1.0"), True)
    meanings |= dict.fromkeys(("false", "no", "n", "f", "off", "0", "0.0"), False)
    return _keywords(meanings, default, "true or false")


def _keywords(meanings: Mapping[str, T], default: T | None, wanted: str) -> Callable[[str], T]:
    def read(cell: str) -> T:
        word = unicodedata.normalize("NFKC", cell).strip().casefold()
        if word in meanings:
            return meanings[word]
        if default is not None and is_missing(word):
            return default
        raise BadInput(f"Write {wanted} here, not {quoted(cell) if word else 'nothing'}.")

    return read


rater_kind = one_of("human", "judge")
case_kind = one_of("svg", "text", default="")  # Empty: it follows from `expect`.


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object. Left alone, the parser would keep the last of two equal keys."""
    found = dict(pairs)
    if len(found) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise BadInput(f"The key {quoted(key)} is given twice.")
            seen.add(key)
    return found


def json_value(value: object) -> Any:
    """Take plain data or JSON text, and give storable data with sorted keys and 800 for 800.0."""
    if isinstance(value, str):
        if is_missing(value):
            return None
        try:
            value = json.loads(value.strip(), strict=False, object_pairs_hook=unique_keys)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too deeply nested, or a number is too long")
            raise BadInput(f"{quoted(value)} is not JSON: {cause}.") from None
    return _canonical(value, limits.NESTING)


def _canonical(value: object, depth: int) -> Any:
    if depth < 0:
        raise BadInput(f"The JSON is nested more than {limits.NESTING} levels deep.")
    if isinstance(value, Mapping):
        pairs = [(storable(str(key)), _canonical(item, depth - 1)) for key, item in value.items()]
        return unique_keys(sorted(pairs, key=lambda pair: pair[0]))
    if isinstance(value, list | tuple):
        return [_canonical(item, depth - 1) for item in value]
    if isinstance(value, float):
        if not math.isfinite(value):
            raise BadInput(f"{value} is not a number that JSON can hold.")
        return int(value) if value.is_integer() else value
    return storable(value) if isinstance(value, str) else value


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say where a refusal arose, for places that are not a row or a column of the file itself."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
