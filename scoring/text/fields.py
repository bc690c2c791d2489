"""Extracted fields: values in the reply's JSON, or on lines such as "Total: 12"."""

import re
from typing import Any

from scoring.formats.cells import as_text, folded, quoted
from scoring.text.json_values import identity, json_values, shown
from scoring.text.reply import plain
from scoring.text.result import Result
from scoring.text.words import is_same_answer

MISSING = object()

_LINE = re.compile(r"^[ \t>#*•|-]*+(?:\d++[.)] )?([^:|\n]{1,80}+)[:|]([^\n]*+)", re.MULTILINE)


def check_fields(text: str, fields: dict[str, Any]) -> Result:
    if objects := [value for value in json_values(text) if _is_record(value)]:
        faults = [f for each in objects for f in _json_faults(each, fields, "")]
    else:
        faults = _line_faults(text, fields)
    return Result(not faults, " ".join(faults[:5]) or "Every field has its value.")


def at_path(value: Any, path: str) -> Any:
    """Follow a path such as "items.0.name". A key may hold dots itself."""
    if not path:
        return value
    if isinstance(value, dict) and path in value:
        return value[path]
    step, _, rest = path.partition(".")
    if isinstance(value, dict) and step in value:
        return at_path(value[step], rest)
    is_index = isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", step)
    if is_index and -len(value) <= int(step) < len(value):
        return at_path(value[int(step)], rest)
    return MISSING


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) or (
        isinstance(value, list) and any(isinstance(item, dict) for item in value)
    )


def _json_faults(record: Any, fields: dict[str, Any], prefix: str) -> list[str]:
    faults = []
    for path, wanted in fields.items():
        found = at_path(record, path)
        if found is MISSING:
            faults.append(f"{quoted(prefix + path)} is missing.")
        elif isinstance(wanted, dict) and wanted and isinstance(found, dict):
            faults += _json_faults(found, wanted, f"{prefix}{path}.")
        elif identity(found) != identity(wanted):
            faults.append(f"{quoted(prefix + path)} is {shown(found)}, not {shown(wanted)}.")
    return faults


def _line_faults(text: str, fields: dict[str, Any]) -> list[str]:
    lines: dict[str, list[str]] = {}
    for label, value in _LINE.findall(plain(text)):
        lines.setdefault(folded(label), []).append(value.strip(" |"))
    faults = []
    for name, wanted in fields.items():
        values = lines.get(folded(name), [])
        if not values:
            faults.append(f"{quoted(name)} is missing.")
        elif wrong := [value for value in values if not _says(value, wanted)]:
            faults.append(f"{quoted(name)} is {quoted(wrong[0])}, not {shown(wanted)}.")
    return faults


def _says(value: str, wanted: Any) -> bool:
    amount = re.fullmatch(r"[$€£]?(-?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d++)?)", value)
    if amount and type(wanted) in (int, float):
        return float(amount[1].replace(",", "")) == wanted
    return is_same_answer(value, "null" if wanted is None else as_text(wanted))
