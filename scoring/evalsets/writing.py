"""The one way in which members are written. Call all of it inside `exclusive()`."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django.db import connection, models

from scoring.db import batches, insert_rows
from scoring.evalsets import tallies
from scoring.evalsets.models import Difference, Member, Tally, Version, keep_private
from scoring.evalsets.tallies import Fields
from scoring.evalsets.versions import CONTENT, newest_published

MEMBER_FIELDS = ("name", "case_id", *CONTENT)


class Written(NamedTuple):
    added: int
    changed: int
    removed: int


def members_named(version: Version, names: Iterable[str], *more: str) -> dict[str, Fields]:
    rows: Any = version.members.values(*MEMBER_FIELDS, *more)
    return {row["name"]: row for batch in batches(names) for row in rows.filter(name__in=batch)}


def write_members(draft: Version, wanted: Mapping[str, Fields | None]) -> Written:
    """Give each name these fields. None takes the member out."""
    stored = Version.objects.filter(pk=draft.pk)
    stored.refuse_published()
    before = members_named(draft, wanted, "id")
    ids = {name: member.pop("id") for name, member in before.items()}
    changes = {name: member for name, member in wanted.items() if member != before.get(name)}
    if not changes:
        return Written(0, 0, 0)
    gone = [before[name] for name in changes if name in before]
    come = [{key: member[key] for key in MEMBER_FIELDS} for member in changes.values() if member]
    for batch in batches(ids[member["name"]] for member in gone):
        models.QuerySet(Member).filter(pk__in=batch).delete()
    # A changed member keeps its id, and so its page's address.
    changed = [{"id": ids[member["name"]], **member} for member in come if member["name"] in ids]
    for rows in (changed, [member for member in come if member["name"] not in ids]):
        insert_rows(Member, ({"version_id": draft.pk, **member} for member in rows))
    keep_private(member["case_id"] for member in come if member["private"])

    stored.update(revision=models.F("revision") + 1)
    draft.refresh_from_db(fields=["revision", "differences_known"])
    tallies.follow(draft, gone=gone, come=come)
    tallies.prepare(draft)
    _note_differences(draft, changes)
    return Written(len(come) - len(changed), len(changed), len(gone) - len(changed))


def _note_differences(draft: Version, changes: Mapping[str, Fields | None]) -> None:
    if (base := newest_published(draft.eval_set)) is None:
        return
    for batch in batches(changes):
        published = members_named(base, batch)
        draft.differences.filter(name__in=batch).delete()
        differing = (name for name in batch if changes[name] != published.get(name))
        insert_rows(Difference, ({"version_id": draft.pk, "name": name} for name in differing))


def copy_members(base: Version, draft: Version) -> None:
    """Into a new draft, without leaving the database: a large set would hold the lock long."""
    table, columns = Member._meta.db_table, ", ".join(MEMBER_FIELDS)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (version_id, {columns}) "
            f"SELECT %s, {columns} FROM {table} WHERE version_id = %s ORDER BY id",
            [draft.pk, base.pk],
        )
    counted = base.tallies.values("question", "counts")
    insert_rows(Tally, [{"version_id": draft.pk, **tally} for tally in counted])
