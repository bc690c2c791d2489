"""Finding, comparing and exporting a set's versions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, QuerySet

from scoring.errors import BadInput
from scoring.evalsets.cases import private_cases
from scoring.evalsets.models import EvalSet, Member, Version
from scoring.hashing import digest

CASE_COLUMNS = ("case", "prompt", "kind", "expect", "tags", "private", "origin", "regression")
CONTENT = ("tags", "private", "origin", "regression")


def find_set(name: str) -> EvalSet:
    if eval_set := EvalSet.objects.filter(name=name).first():
        return eval_set
    known = ", ".join(EvalSet.objects.values_list("name", flat=True)[:20]) or "none yet"
    raise BadInput(f"There is no set named “{name}”. Sets: {known}.")


def newest_published(eval_set: EvalSet) -> Version | None:
    return eval_set.versions.exclude(number=None).order_by("-number").first()


def with_sizes(eval_set: EvalSet | None = None) -> list[Any]:
    """Versions by set, the newest first, each with its number of cases as `size`."""
    versions = Version.objects.filter(eval_set=eval_set) if eval_set else Version.objects.all()
    sized = versions.select_related("eval_set").annotate(size=Count("members"))
    return list(sized.order_by("eval_set__name", F("number").desc(nulls_first=True)))


def find_version(reference: str, *, or_draft: bool = False) -> Version:
    """`NAME` is the newest published version; `NAME@3` and `NAME@draft` say which."""
    name, _, number = reference.partition("@")
    eval_set = find_set(name)
    draft = eval_set.versions.filter(number=None)
    if not number:
        version = newest_published(eval_set) or (draft.first() if or_draft else None)
        if version is None:
            raise BadInput(f"“{name}” has no published version. Publish it, or use {name}@draft.")
        return version
    versions = {str(v.number or "draft"): v for v in eval_set.versions.order_by("id")}
    if number not in versions:
        raise BadInput(f"“{name}” has no version {number}. It has: {', '.join(versions)}.")
    return versions[number]


def content_hash(version: Version) -> str:
    """Depends on the cases and what the version says of them, in no order."""
    members = version.members.values_list("case__hash", *CONTENT)
    return digest(sorted(digest(*member) for member in members.iterator()))


def case_rows(version: Version, *, include_private: bool) -> Iterator[dict[str, Any]]:
    members = version.members.order_by("name")
    if not include_private:
        members = members.exclude(case__in=private_cases())
    rows = members.values_list("name", "case__prompt", "case__kind", "case__expect", *CONTENT)
    return (dict(zip(CASE_COLUMNS, row, strict=True)) for row in rows.iterator())


@dataclass(frozen=True)
class Change:
    name: str
    before: Member | None
    after: Member | None

    @property
    def what(self) -> str:
        if self.before is None or self.after is None:
            return "added" if self.after else "removed"
        old, new = self.before, self.after
        fields = [
            f for f in ("prompt", "kind", "expect") if getattr(old.case, f) != getattr(new.case, f)
        ]
        fields += [field for field in CONTENT if getattr(old, field) != getattr(new, field)]
        return "changed " + ", ".join(fields)


def diff(old: Version | None, new: Version) -> list[Change]:
    before = {member.name: member for member in _only_in(old, new)}
    after = {member.name: member for member in _only_in(new, old)}
    return [Change(name, before.get(name), after.get(name)) for name in sorted(before | after)]


def changed_count(old: Version | None, new: Version) -> int:
    return _only_in(new, old).values("name").union(_only_in(old, new).values("name")).count()


def _only_in(version: Version | None, other: Version | None) -> QuerySet[Member]:
    same = {field: OuterRef(field) for field in ("name", "case_id", *CONTENT)}
    twin = Member.objects.filter(version=other, **same)
    return Member.objects.filter(~Exists(twin), version=version).select_related("case")


def headline_case_ids(version: Version) -> QuerySet:
    """The cases that count in a set's score. Those that joined it only by failing would bias it."""
    return version.members.exclude(origin=Member.Origin.PROMOTED).values_list("case_id", flat=True)
