"""Editing a draft's cases. An edit says what it was based on, so it never overwrites another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scoring.activity.log import record
from scoring.db import batches, exclusive
from scoring.errors import BadInput
from scoring.evalsets import tallies
from scoring.evalsets.browsing import Search
from scoring.evalsets.cases import CaseContent, private_among, store_cases
from scoring.evalsets.drafts import Conflict, open_draft, refuse_if_changed
from scoring.evalsets.exporting import record_release
from scoring.evalsets.models import Case, Member, PrivateCase, Version
from scoring.evalsets.tallies import Fields
from scoring.evalsets.versions import find_set
from scoring.evalsets.writing import MEMBER_FIELDS, members_named, write_members
from scoring.formats import cells
from scoring.formats.expect import clean_expect, clean_tags, kind_of
from scoring.hashing import digest, lot
from scoring.names import counted


@dataclass(frozen=True)
class Selection:
    """Cases by name, each perhaps with the stamp that it had; or all that a search finds."""

    names: Mapping[str, str | None] = field(default_factory=dict)
    search: Search | None = None
    seen: str | None = None  # The stamp of the version that was searched.


def stamp(member: Member | Fields) -> str:
    fields = member if isinstance(member, dict) else vars(member)
    return digest(*(fields[name] for name in MEMBER_FIELDS))[:16]


@exclusive()
def edit_case(
    set_name: str,
    name: str,
    *,
    by: str,
    seen: str | None = None,
    prompt: str | None = None,
    expect: object = None,
    tags: object = None,
) -> Member:
    """What is None stays. `seen` is the member's stamp when the edit began."""
    draft, [member] = _select(set_name, Selection({name: seen}))
    case = Case.objects.get(pk=member["case_id"])
    with cells.within("The prompt"):
        if not (prompt := case.prompt if prompt is None else cells.prompt(prompt)):
            raise BadInput("A case needs one.")
    with cells.within("The expectations"):
        expected = case.expect if expect is None else clean_expect(expect)
    kind = "text" if kind_of(expected) == "text" else case.kind
    [case_id] = store_cases([CaseContent(name, prompt, kind, expected)])
    edited = member | {"case_id": case_id}
    if case_id != case.pk and private_among([case.pk]):
        edited["private"] = True
    if tags is not None:
        edited["tags"] = clean_tags(tags)
    _apply("edited", draft, [member], lambda _: edited, by=by)
    return draft.members.get(name=name)


@exclusive()
def tag(set_name: str, selection: Selection, tags: Mapping[str, str | None], *, by: str) -> int:
    """Set these tags and leave the others. None takes a tag away."""
    if not tags:
        raise BadInput("Give a tag as key=value, or as key= to take it away.")
    given, dropped = clean_tags(dict(tags)), {key for key, value in tags.items() if value is None}

    def tagged(member: Fields) -> Fields:
        kept = {key: value for key, value in member["tags"].items() if key not in dropped}
        return member | {"tags": dict(sorted((kept | given).items()))}

    return _apply("tagged", *_select(set_name, selection), tagged, by=by)


@exclusive()
def retire(set_name: str, selection: Selection, *, by: str) -> int:
    """Take cases out of the draft. Published versions keep them, and outputs stay."""
    return _apply("retired", *_select(set_name, selection), lambda _: None, by=by)


@exclusive()
def make_private(set_name: str, selection: Selection, *, by: str) -> int:
    return _apply("made private", *_select(set_name, selection), _private, by=by)


@exclusive()
def make_public(set_name: str, selection: Selection, *, by: str) -> int:
    """Takes back a slip. What another version keeps private stays so."""
    draft, members = _select(set_name, selection)
    private = private_among(member["case_id"] for member in members)
    elsewhere = Member.objects.filter(private=True).exclude(version=draft)
    for batch in batches(private):
        if other := elsewhere.filter(case__in=batch).first():
            raise BadInput(f"“{other.name}” is private in {other.version}, so it stays private.")
        PrivateCase.objects.filter(case__in=batch).delete()
    if private:
        record_release(f"{draft}, by making them public", len(private), by=by)
    write_members(draft, {member["name"]: member | {"private": False} for member in members})
    return len(private)


@exclusive()
def hold_back_half(set_name: str, *, by: str, seed: int, seen: str | None = None) -> int:
    """Make cases private at random until half are, so that the two halves are alike."""
    draft, members = _select(set_name, Selection(search=Search(), seen=seen))
    public = [member for member in members if not member["private"]]
    lacking = len(public) - len(members) // 2
    if lacking <= 0:
        raise BadInput("Half of the cases are private already.")
    chosen = fair_sample(public, lacking, tallies.usual_axes(tallies.tag_keys(draft)), seed)
    return _apply("made private", draft, chosen, _private, by=by, note=f", by seed {seed}")


def fair_sample(
    members: Iterable[Fields], count: int, axes: Sequence[str], seed: int
) -> list[Fields]:
    """A seeded sample in which each cell, origin and privacy has its share, to within a case."""
    strata: dict[Any, list[Fields]] = defaultdict(list)
    for member in members:
        strata[*map(member["tags"].get, axes), member["origin"], member["private"]].append(member)
    lined_up = [
        member
        for key in sorted(strata, key=str)
        for member in sorted(strata[key], key=lambda member: lot(seed, member["name"]))
    ]
    start = int(lot(seed) * len(lined_up))
    return [lined_up[(start + step * len(lined_up)) // count] for step in range(count)]


def _private(member: Fields) -> Fields:
    return member | {"private": True}


def _select(set_name: str, selection: Selection) -> tuple[Version, list[Fields]]:
    eval_set = find_set(set_name)
    refuse_if_changed(eval_set, selection.seen)
    draft = open_draft(eval_set.name)
    if selection.search is not None:
        found: Any = selection.search.members(draft).values(*MEMBER_FIELDS)
        members = {member["name"]: member for member in found}
    else:
        members = members_named(draft, selection.names)
    for name, seen in selection.names.items():
        if name not in members:
            raise BadInput(f"The draft has no case named “{name}”. It may have been retired.")
        if seen and stamp(members[name]) != seen:
            raise Conflict(f"Someone changed “{name}” after you opened it, so nothing was saved.")
    if not members:
        raise BadInput("No case was chosen.")
    return draft, list(members.values())


def _apply(
    action: str,
    draft: Version,
    members: list[Fields],
    change: Callable[[Fields], Fields | None],
    *,
    by: str,
    note: str = "",
) -> int:
    count = sum(write_members(draft, {member["name"]: change(member) for member in members}))
    if count:
        record(action, f"{counted(count, 'case')} in {draft}{note}", by=by)
    return count
