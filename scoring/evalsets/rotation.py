"""Drafting next quarter's version: fresh generated cases, with a bridge to the last one."""

from collections import defaultdict
from dataclasses import dataclass

from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.evalsets import tallies
from scoring.evalsets.cases import private_among
from scoring.evalsets.drafts import add_cases, open_draft, refuse_if_changed
from scoring.evalsets.editing import fair_sample
from scoring.evalsets.generating import as_row, keyed, known_templates, new_seed, remember_templates
from scoring.evalsets.models import Member, Version
from scoring.evalsets.tallies import Fields
from scoring.evalsets.versions import find_set, newest, newest_published
from scoring.evalsets.writing import MEMBER_FIELDS, write_members
from scoring.formats.cases import CaseRow
from scoring.formats.tables import Progress
from scoring.names import counted
from scoring.probes.generate import can_renew, renew

BRIDGE_SHARE = 0.2
BRIDGE_TAG = "bridge"


@dataclass(frozen=True)
class Rotated:
    draft: Version
    fresh: int
    bridge: int
    regression: int
    others: int  # Not generated, or added since the last version.
    without_template: int
    seed: int

    def __str__(self) -> str:
        said = (
            f"The draft of “{self.draft.eval_set}” has {counted(self.fresh, 'fresh case')}, from "
            f"seed {self.seed}. These stay: {self.bridge:,} as a bridge, "
            f"{counted(self.regression, 'regression case')} and {counted(self.others, 'other')}."
        )
        if self.without_template:
            said += f" So do {self.without_template:,} that no known scene template can renew."
        return said


def rotate(
    set_name: str,
    *,
    by: str,
    bridge: float = BRIDGE_SHARE,
    seed: int | None = None,
    templates: bytes | None = None,
    seen: str | None = None,
    progress: Progress = None,
) -> Rotated:
    """`bridge` is the share of the renewable cases that stays. Edits in the draft are kept."""
    if not 0 <= bridge < 1:
        raise BadInput("The bridge is a share from 0 up to, but not including, 100%.")
    eval_set, seed = find_set(set_name), new_seed() if seed is None else seed
    refuse_if_changed(eval_set, seen)
    current, base = newest(eval_set), newest_published(eval_set)
    if base is None:
        raise BadInput(f"Publish “{eval_set}” first: a rotation starts from a published version.")
    if current.rotation and not current.number:
        raise BadInput("The draft is a rotation already. Publish it, or discard it.")

    members = [dict(member) for member in current.members.order_by("name").values(*MEMBER_FIELDS)]
    published = set(base.members.values_list("name", flat=True))
    generated = [
        member
        for member in members
        if member["origin"] == Member.Origin.GENERATED
        and member["name"] in published
        and not member["regression"]
    ]
    books = [*filter(None, [templates]), *known_templates(eval_set)]
    book_of = {m["name"]: _templates_of(m, books) for m in generated}
    renewable = [member for member in generated if book_of[member["name"]]]
    axes = tallies.usual_axes(tallies.tag_keys(current))
    kept = {m["name"] for m in fair_sample(renewable, round(bridge * len(renewable)), axes, seed)}
    leaving: dict[bytes, list[Fields]] = defaultdict(list)
    for member in renewable:
        if member["name"] not in kept:
            leaving[book_of[member["name"]]].append(member)
    if not leaving:
        raise BadInput(
            f"{base} has no generated case to renew. Generate some, or give the scene templates "
            "that its cases came from."
        )
    fresh = _fresh_rows(leaving, current, keyed(seed), progress)

    wanted: dict[str, Fields | None] = {
        member["name"]: member | {"tags": _without_bridge(member)}
        for member in members
        if member["tags"].get(BRIDGE_TAG, "").removeprefix("v").isdigit()
    }
    for member in renewable:
        bridged = member | {"tags": member["tags"] | {BRIDGE_TAG: f"v{base.number}"}}
        wanted[member["name"]] = bridged if member["name"] in kept else None
    with exclusive():
        refuse_if_changed(eval_set, current.stamp)  # The cases were made without the lock.
        write_members(open_draft(eval_set.name), wanted)
        draft = add_cases(fresh, set_name=eval_set.name).draft
        draft.rotation = {"seed": seed, "share": bridge, "bridge": len(kept), "from": base.number}
        draft.save(update_fields=["rotation"])
        if templates:
            remember_templates(eval_set, templates)
        record("rotated", str(base), by=by)
    regression = sum(bool(member["regression"]) for member in members)
    others = len(members) - regression - len(generated)
    stuck = len(generated) - len(renewable)
    return Rotated(draft, len(fresh), len(kept), regression, others, stuck, seed)


def _templates_of(member: Fields, books: list[bytes]) -> bytes:
    return next((book for book in books if can_renew(member["tags"], book)), b"")


def _without_bridge(member: Fields) -> dict[str, str]:
    return {key: value for key, value in member["tags"].items() if key != BRIDGE_TAG}


def _fresh_rows(
    leaving: dict[bytes, list[Fields]], current: Version, seed: int, progress: Progress
) -> list[CaseRow]:
    """One for each case that leaves, with its privacy and the team's tags."""
    members = Member.objects.filter(version__eval_set=current.eval_set_id)
    used = set(members.values_list("case__prompt", flat=True).iterator())
    total, rows = sum(map(len, leaving.values())), []
    for book, group in leaving.items():
        private = private_among(member["case_id"] for member in group)
        probes = renew([_without_bridge(member) for member in group], seed, book, used)
        for member, probe in zip(group, probes, strict=True):
            rows.append(as_row(probe, private=member["case_id"] in private))
            if progress:
                progress(len(rows) / total)
    return rows
