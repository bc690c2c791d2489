"""Every change to a set goes to its draft, which publishing freezes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from scoring.activity.log import record
from scoring.db import batches, exclusive
from scoring.errors import BadInput
from scoring.evalsets.cases import CaseContent, private_among, store_cases
from scoring.evalsets.models import EvalSet, Member, Version
from scoring.evalsets.versions import content_hash, find_set, newest, newest_published
from scoring.evalsets.writing import copy_members, members_named, write_members
from scoring.formats.cases import CaseRow
from scoring.names import clean_name, counted
from scoring.spool import Spool

__all__ = [
    *("CasesAdded", "Conflict"),
    *("add_cases", "discard_draft", "open_draft", "publish", "refuse_if_changed"),
]


class Conflict(BadInput):
    """Someone else changed what this edit was based on."""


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
    draft, is_new = eval_set.versions.get_or_create(
        number=None, defaults={"differences_known": True}
    )
    if is_new and (base := newest_published(eval_set)):
        copy_members(base, draft)
    return draft


def refuse_if_changed(eval_set: EvalSet, seen: str | None) -> None:
    """`seen` is the stamp of the version that the lead was looking at, if they were."""
    if seen and newest(eval_set).stamp != seen:
        raise Conflict(
            f"“{eval_set}” changed after you opened it, so nothing was done. "
            "Look at it as it is now, and try again."
        )


def add_cases(rows: Iterable[CaseRow], *, set_name: str) -> CasesAdded:
    """Add cases to the draft; one whose name is there already replaces that case."""
    spooled = Spool(((), row) for row in rows)  # A slow reader must not hold the lock.
    with exclusive():
        draft = open_draft(set_name)
        counts = [_add(draft, batch) for batch in batches(spooled, 5000)]
        return CasesAdded(draft, *map(sum, zip(*counts, strict=True)))


def _add(draft: Version, rows: list[CaseRow]) -> tuple[int, int, int]:
    """How many were added, changed and there already."""
    known = members_named(draft, (row.case for row in rows))
    ids = store_cases([CaseContent(row.case, row.prompt, row.kind, row.expect) for row in rows])
    private = private_among(ids)
    wanted = {
        row.case: _member(row, pk, known.get(row.case, {"private": pk in private}))
        for row, pk in zip(rows, ids, strict=True)
    }
    added, changed, _ = write_members(draft, wanted)
    return added, changed, len(wanted) - added - changed


def _member(row: CaseRow, case_id: int, before: dict[str, Any]) -> dict[str, Any]:
    """A file that is silent on tags, privacy or regressions takes none of them away."""
    origin = row.origin or before.get("origin", Member.Origin.IMPORTED.value)
    return {
        "name": row.case,
        "case_id": case_id,
        "tags": row.tags or before.get("tags", {}),
        "private": row.private or before["private"],
        # A case that the set had already stays in its headline score.
        "origin": before.get("origin", origin) if origin == Member.Origin.PROMOTED else origin,
        "regression": row.regression or before.get("regression", []),
    }


@exclusive()
def publish(set_name: str, *, by: str, seen: str | None = None) -> Version:
    eval_set = find_set(set_name)
    refuse_if_changed(eval_set, seen)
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


@exclusive()
def discard_draft(set_name: str, *, by: str, seen: str | None = None) -> Version:
    """Go back to the newest published version, and give that."""
    eval_set = find_set(set_name)
    refuse_if_changed(eval_set, seen)
    draft, base = newest(eval_set), newest_published(eval_set)
    if draft.number or base is None:
        raise BadInput(f"“{eval_set}” needs a draft, and a published version to go back to.")
    for relation in Version._meta.related_objects:
        user: Any = relation.related_model
        is_foreign = user._meta.app_label != Version._meta.app_label
        if is_foreign and user._default_manager.filter(**{relation.field.name: draft}).exists():
            raise BadInput(f"{draft} has {user._meta.verbose_name_plural}, so it must stay.")
    record("discarded", str(draft), by=by)
    draft.members.all().delete()
    draft.delete()
    return base
