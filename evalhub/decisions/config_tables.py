"""Reading a feature's own table of evalhub.toml, so that a mistake names its key."""

from collections.abc import Mapping
from typing import Any, TypeVar

from scoring.errors import BadInput
from scoring.providers.config import validated
from scoring.providers.tables import Table

T = TypeVar("T", bound=Table)


def read_table(place: str, kind: type[T], values: Mapping[str, Any], **lists: type[Table]) -> T:
    """`lists` gives the kind of each key that is written [[place.key]]. They count from 1."""
    values = dict(values)
    for key, inner in lists.items():
        rows = values.get(key, [])
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise BadInput(f"{place}.{key} should be tables, each written [[{place}.{key}]].")
        values[key] = [read_table(f"{place}.{key}[{n}]", inner, r) for n, r in enumerate(rows, 1)]
    return validated(place, kind, values)
