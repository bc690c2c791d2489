"""Finding, comparing and exporting a set's versions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from scoring.db import batches
from scoring.errors import BadInput
from scoring.evalsets import tallies
from scoring.evalsets.cases import private_cases
from scoring.evalsets.models import Difference, EvalSet, Member, Tally, Version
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


def newest(eval_set: EvalSet) -> Version:
    """The draft, or else the version that a draft would start from."""
    return eval_set.versions.order_by(F("number").desc(nulls_first=True))[0]


def with_sizes(eval_set: EvalSet | None = None) -> list[Any]:
    """Versions by set, the newest first, each with its number of cases as `size`."""
    versions = Version.objects.filter(eval_set=eval_set) if eval_set else Version.objects.all()
    stored = Tally.objects.filter(version__in=versions, question=tallies.MAKEUP)
    sizes = {pk: tallies.read(rows).total() for pk, rows in stored.values_list("version", "counts")}
    in_order = versions.order_by("eval_set__name", F("number").desc(nulls_first=True))
    found: list[Any] = list(in_order.select_related("eval_set"))
    for version in found:
        version.size = sizes[version.pk] if version.pk in sizes else tallies.size(version)
    return found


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
    return hash_of(version.members.values_list("case__hash", *CONTENT).iterator())


def hash_of(members: Iterable[tuple[Any, ...]]) -> str:
    """Each member is its case's hash, then its CONTENT."""
    return digest(sorted(digest(*member) for member in members))


def case_rows(version: Version, *, include_private: bool) -> Iterator[dict[str, Any]]:
    members = version.members.order_by("name")
    if not include_private:
        members = members.exclude(case__in=private_cases())
    # A later version may have made a case private, and it must stay so wherever the rows go.
    members = members.annotate(secret=Exists(private_cases().filter(case=OuterRef("case"))))
    rows = members.values_list(
        *("name", "case__prompt", "case__kind", "case__expect"),
        *("tags", "secret", "origin", "regression"),
    )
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
    return changes(old, new, list(changed_names(old, new)))


def changes(old: Version | None, new: Version, names: list[str]) -> list[Change]:
    before, after = _by_name(old, names), _by_name(new, names)
    return [Change(name, before.get(name), after.get(name)) for name in names]


def _by_name(version: Version | None, names: list[str]) -> dict[str, Member]:
    members = Member.objects.filter(version=version).select_related("case")
    return {m.name: m for batch in batches(names) for m in members.filter(name__in=batch)}


def changed_count(old: Version | None, new: Version) -> int:
    return changed_names(old, new).count()


def changed_names(old: Version | None, new: Version) -> QuerySet:
    """In order. Within a set, only the names that the versions in between noted can differ."""
    one, other = _only_in(new, old), _only_in(old, new)
    if old and old.eval_set_id == new.eval_set_id:
        first, last = sorted((old.pk, new.pk))
        steps = list(new.eval_set.versions.filter(pk__gt=first, pk__lte=last))
        if all(step.differences_known for step in steps):
            noted = Difference.objects.filter(version__in=steps).values_list("name", flat=True)
            if len(steps) == 1:
                return noted.order_by("name")
            one, other = one.filter(name__in=noted), other.filter(name__in=noted)
    return one.values_list("name", flat=True).union(other.values_list("name")).order_by("name")


def _only_in(version: Version | None, other: Version | None) -> QuerySet[Member]:
    same = {field: OuterRef(field) for field in ("name", "case_id", *CONTENT)}
    twin = Member.objects.filter(version=other, **same)
    return Member.objects.filter(~Exists(twin), version=version)


def headline_case_ids(version: Version) -> QuerySet:
    """The cases that count in a set's score. Those that joined it only by failing would bias it."""
    return version.members.exclude(origin=Member.Origin.PROMOTED).values_list("case_id", flat=True)
