"""Every change to a set goes to its draft, which publishing freezes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.utils import timezone

from scoring.activity.log import record
from scoring.db import batches, exclusive, insert_rows
from scoring.errors import BadInput
from scoring.evalsets.cases import CaseContent, store_cases
from scoring.evalsets.models import EvalSet, Member, Version
from scoring.evalsets.versions import content_hash, find_set, newest_published
from scoring.formats.cases import CaseRow
from scoring.names import clean_name, counted

MEMBER_FIELDS = ("name", "case_id", "tags", "private", "origin", "regression")


@dataclass(frozen=True)
class CasesAdded:
    draft: Version
    added: int = 0
    changed: int = 0
    unchanged: int = 0

    def __str__(self) -> str:
        return (
            f"The draft of “{self.draft.eval_set.name}” gained {counted(self.added, 'case')}; "
            f"{self.changed:,} changed and {self.unchanged:,} were there already."
        )


def open_draft(set_name: str) -> Version:
    """The set's draft, made from its newest version if need be. Call it inside `exclusive()`."""
    set_name = clean_name(set_name, "set")
    if "@" in set_name:
        raise BadInput(f"Edits go to a set's draft: name the set without “@”, not “{set_name}”.")
    eval_set, _ = EvalSet.objects.get_or_create(name=set_name)
    draft, is_new = eval_set.versions.get_or_create(number=None)
    if is_new and (base := newest_published(eval_set)):
        members = base.members.order_by("id").values(*MEMBER_FIELDS)
        insert_rows(Member, ({"version_id": draft.pk, **member} for member in members))
    return draft


def add_cases(rows: Iterable[CaseRow], *, set_name: str) -> CasesAdded:
    """Add cases to the draft; one whose name is there already replaces that case."""
    rows = list(rows)
    with exclusive():
        report = CasesAdded(open_draft(set_name))
        for batch in batches(rows):
            report = _add_batch(batch, report)
        return report


def _add_batch(rows: list[CaseRow], report: CasesAdded) -> CasesAdded:
    members = report.draft.members.filter(name__in=[row.case for row in rows])
    known = {member["name"]: member for member in members.values(*MEMBER_FIELDS)}
    ids = store_cases([CaseContent(row.case, row.prompt, row.kind, row.expect) for row in rows])
    wanted = [_member(row, pk, known.get(row.case, {})) for row, pk in zip(rows, ids, strict=True)]
    written = [member for member in wanted if member != known.get(member["name"])]
    _, deleted = members.filter(name__in=[member["name"] for member in written]).delete()
    insert_rows(Member, ({"version_id": report.draft.pk, **member} for member in written))
    changed = sum(deleted.values())
    return replace(
        report,
        added=report.added + len(written) - changed,
        changed=report.changed + changed,
        unchanged=report.unchanged + len(rows) - len(written),
    )


def _member(row: CaseRow, case_id: int, before: dict[str, Any]) -> dict[str, Any]:
    """A file that is silent on tags, privacy or regressions takes none of them away."""
    return {
        "name": row.case,
        "case_id": case_id,
        "tags": row.tags or before.get("tags", {}),
        "private": row.private or before.get("private", False),
        "origin": row.origin or before.get("origin", Member.Origin.IMPORTED.value),
        "regression": row.regression or before.get("regression", []),
    }


@exclusive()
def publish(set_name: str, *, by: str) -> Version:
    eval_set = find_set(set_name)
    draft, base = open_draft(eval_set.name), newest_published(eval_set)
    if not draft.members.exists():
        raise BadInput(f"The draft of “{eval_set.name}” has no cases.")
    draft.hash = content_hash(draft)
    if base and base.hash == draft.hash:
        raise BadInput(f"Nothing to publish: the draft is the same as {base}.")
    draft.number = eval_set.versions.exclude(number=None).count() + 1
    draft.published_at, draft.published_by = timezone.now(), by
    draft.save()
    record("published", str(draft), by=by)
    return draft
