"""Files of cases, and what every file that defines cases shares."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.columns import Column
from scoring.formats.expect import clean_expect, clean_tags, kind_of
from scoring.formats.tables import Progress, Source, read_table


@dataclass(frozen=True, slots=True)
class CaseRow:
    row: int
    case: str
    prompt: str
    kind: str
    expect: dict[str, Any]
    tags: dict[str, str]
    private: bool
    origin: str | None
    regression: list[dict[str, Any]]


def case_columns(*required: str) -> list[Column]:
    """The columns that define a case: case, prompt, kind, expect, tags."""
    columns = [
        Column("case", cells.optional_identifier),
        Column("prompt", cells.prompt, long=True),
        Column("kind", cells.case_kind),
        Column("expect", clean_expect, nested=True),
        Column("tags", clean_tags, nested=True),
    ]
    return [replace(column, required=column.name in required) for column in columns]


def name_from_prompt(prompt: str) -> str:
    """Name a case by its prompt's first words, and a hash that tells like prompts apart."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", prompt[:200]).lower())
    slug = "-".join(words[:6])[:40].rstrip("-") or "case"
    return f"{slug}-{hashlib.sha256(prompt.encode()).hexdigest()[:10]}"


class CaseNames:
    """Holds each case name in a file to one meaning. It keeps hashes, since prompts can be long."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[int, tuple[int, ...]]] = {}

    def add(self, row: int, case: str, prompt: str, kind: str, expect: dict[str, Any]) -> bool:
        """Say whether the name is new, and refuse it if it meant something else before."""
        meaning = (hash(prompt), hash(json.dumps(expect)) if expect else 0, hash(kind))
        first_row, first = self._first.setdefault(case, (row, meaning))
        if first != meaning:
            parts = zip(("prompt", "expect", "kind"), first, meaning, strict=True)
            column = next(name for name, before, now in parts if before != now)
            raise BadInput(
                f"The case {cells.quoted(case)} has another {column} in row {first_row}. "
                "Make the two agree, or give them different names in the case column.",
                row=row,
                column=column,
            )
        return first_row == row


def read_cases(path: Path, *, progress: Progress = None) -> Iterator[CaseRow]:
    """Give each case once, with the tags of its first row."""
    for case in read_case_table(path, ["prompt"], progress):
        if not case.prompt:
            raise BadInput(
                "A case needs a prompt, but this is empty.", row=case.row, column="prompt"
            )
        yield case


def read_case_table(
    source: Source, required: list[str], progress: Progress = None
) -> Iterator[CaseRow]:
    """Give each case once, even if its prompt is empty."""
    columns = [
        *case_columns(*required),
        Column("private", cells.boolean(default=False)),
        Column("origin", cells.optional_name),
        Column("regression", _regression, nested=True),
    ]
    names, private_cases = CaseNames(), set()
    for values in read_table(source, columns, progress=progress):
        row, case, prompt, kind, expect, tags, private, origin, regression = values
        case, kind = case or name_from_prompt(prompt), kind or kind_of(expect)
        if names.add(row, case, prompt, kind, expect):
            if private:
                private_cases.add(case)
            yield CaseRow(row, case, prompt, kind, expect, tags, private, origin, regression)
        elif private and case not in private_cases:  # Dropping this row would publish the case.
            cause = f"The case {cells.quoted(case)} is private here, but not in its first row."
            raise BadInput(cause, row=row, column="private")


def _regression(cell: str) -> list[dict[str, Any]]:
    found = cells.json_value(cell)
    if found is None:
        return []
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise BadInput("This must be a JSON list of objects.")
    return found
