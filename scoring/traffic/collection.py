"""What collecting gives: cases, and a preview of how they came about. All of it is masked."""

from dataclasses import asdict, dataclass
from typing import Any

from scoring.formats.cases import CaseRow


@dataclass(frozen=True)
class Masked:
    kind: str
    count: int  # In the cases that were kept.
    examples: list[str]  # The placeholder, with a few words on either side.


@dataclass(frozen=True)
class Merged:
    rows: int
    wordings: int  # 1 if the rows are exact duplicates.
    examples: list[str]


@dataclass(frozen=True)
class Scenario:
    name: str
    rows: int
    distinct: int
    sampled: int


@dataclass(frozen=True)
class Collection:
    """rows = empty + exact_duplicates + near_duplicates + distinct."""

    cases: list[CaseRow]
    rows: int
    empty: int  # Rows without an input.
    exact_duplicates: int
    near_duplicates: int
    distinct: int
    unchecked: int  # Cases whose expected output is missing, or can't be the check asked for.
    scenarios: list[Scenario]
    masked: list[Masked]
    merged: list[Merged]  # The most repeated requests, sampled or not.

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
