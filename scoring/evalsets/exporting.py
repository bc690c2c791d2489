"""What leaves the workspace is logged, and private cases leave only when asked for by name."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from scoring.activity.log import record
from scoring.db import exclusive
from scoring.evalsets.cases import private_among, private_cases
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


def releasable(cases: Mapping[str, Iterable[int]], what: str, *, asked: bool, by: str) -> set[str]:
    """Which names a listing may print, given each one's cases. Asking for all of them is logged."""
    private = private_among(pk for ids in cases.values() for pk in ids)
    public = {name for name, ids in cases.items() if private.isdisjoint(ids)}
    if asked and private:
        record_release(what, len(cases) - len(public), by=by)
    return set(cases) if asked else public
