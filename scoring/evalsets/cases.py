from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from scoring.db import batches, insert_numbered
from scoring.evalsets.models import Case, PrivateCase
from scoring.hashing import digest


class CaseContent(NamedTuple):
    name: str
    prompt: str
    kind: str
    expect: dict[str, Any]


def store_cases(contents: Sequence[CaseContent]) -> list[int]:
    """Each case's id, in order; those not yet known are stored. Call it while `exclusive`."""
    hashes = [digest(*content) for content in contents]
    by_hash = dict(zip(hashes, contents, strict=True))
    ids: dict[str, int] = {}
    for batch in batches(by_hash):
        ids.update(Case.objects.filter(hash__in=batch).values_list("hash", "id"))
    if new := [key for key in by_hash if key not in ids]:
        rows = ({"hash": key, **by_hash[key]._asdict()} for key in new)
        ids.update(zip(new, insert_numbered(Case, rows), strict=True))
    return [ids[key] for key in hashes]


def private_cases() -> QuerySet:
    """Ids of the cases that any version keeps private, or kept: once secret, always secret."""
    return PrivateCase.objects.values("case_id")


def is_private(case_id: int) -> bool:
    return private_cases().filter(case=case_id).exists()


def private_among(case_ids: Iterable[int]) -> set[int]:
    private = private_cases().values_list("case_id", flat=True)
    return {pk for batch in batches(case_ids) for pk in private.filter(case__in=batch)}
