"""What leaves the workspace is logged, and private cases leave only when asked for by name."""

from collections.abc import Iterator
from typing import Any

from scoring.activity.log import record
from scoring.db import exclusive
from scoring.evalsets.cases import private_cases
from scoring.evalsets.models import Version
from scoring.evalsets.versions import CASE_COLUMNS, case_rows
from scoring.formats.tables import write_table
from scoring.names import counted


@exclusive()
def record_export(what: str, *, by: str, private: int = 0) -> None:
    """`private` is how many private cases it holds, or holds outputs or ratings of."""
    record("exported", what, by=by)
    if private:
        record_release(what, private, by=by)


def record_release(what: str, private: int, *, by: str) -> None:
    record("released private cases", f"{counted(private, 'case')} in {what}", by=by)


def private_count(version: Version) -> int:
    return version.members.filter(case__in=private_cases()).count()


def export_cases(
    version: Version, *, format: Any, include_private: bool, by: str
) -> Iterator[bytes]:
    private = private_count(version) if include_private else 0
    record_export(f"the cases of {version}", by=by, private=private)
    return write_table(case_rows(version, include_private=include_private), CASE_COLUMNS, format)
