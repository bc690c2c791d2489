"""Promoting a failure's case into a set's draft, and taking a decision back."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Q

from annotation.triage.models import Failure, Promotion, Reason
from annotation.triage.queue import decide, find_failures
from scoring.db import batches, exclusive
from scoring.errors import BadInput
from scoring.evalsets.cases import CaseContent, is_private, store_cases
from scoring.evalsets.drafts import open_draft
from scoring.evalsets.models import Case, Member, Version
from scoring.evalsets.tallies import Fields
from scoring.evalsets.writing import members_named, write_members
from scoring.ratings.models import Rating


@exclusive()
def promote(
    ids: Iterable[int],
    *,
    set_name: str,
    by: str,
    note: str = "",
    edits: dict[str, Any] | None = None,
) -> Version:
    """`edits` may hold a new `prompt`, `tags` and `expect`, for failures of one case."""
    failures = find_failures(ids)
    if suspect := next((failure for failure in failures if failure.suspected), None):
        raise BadInput(f"Failure {suspect.pk} is only suspected. Send it to review first.")
    if edits and len({failure.case_id for failure in failures}) > 1:
        raise BadInput("Edits apply to one case at a time.")
    decide(failures, Failure.State.PROMOTED, note=note.strip(), by=by)
    draft, ratings = open_draft(set_name), _ratings(failures)
    by_case: dict[Case, list[Failure]] = defaultdict(list)
    for failure in failures:
        by_case[failure.case].append(failure)
    for case, of_case in by_case.items():
        name = name_in(draft.eval_set.name, case)
        member = members_named(draft, [name]).get(name)
        first = draft.promotions.filter(name=name).order_by("pk").first()
        promotions = [
            Promotion(
                failure=failure,
                version=draft,
                name=name,
                edits=edits or {},
                targets=_targets(failure),
                before=first.before if first else member,
                lineage={
                    "reasons": [
                        {"reason": str(r), "detail": r.detail} for r in failure.reasons.all()
                    ],
                    "ratings": ratings[failure.output_id],
                },
            )
            for failure in of_case
        ]
        after = _write(draft, name, member, promotions)
        for promotion in promotions:
            promotion.case_id = after["case_id"]
        Promotion.objects.bulk_create(promotions)
    return draft


@exclusive()
def undo(ids: Iterable[int]) -> int:
    """Put promoted or dismissed failures back in the queue."""
    failures = find_failures(ids)
    for failure in failures:
        if failure.state == Failure.State.PROMOTED:
            _withdraw(failure.promotion)
        reasons = failure.reasons.all()
        if not reasons:  # A correction took its last reason away after the decision.
            failure.delete()
            continue
        failure.suspected = all(reason.kind == Reason.Kind.SUSPECTED for reason in reasons)
        failure.state, failure.note, failure.decided_by = Failure.State.OPEN, "", ""
        failure.decided_at = None
        failure.save()
    return len(failures)


def _withdraw(promotion: Promotion) -> None:
    draft, name = promotion.version, promotion.name
    if draft.number is not None:
        raise BadInput(
            f"Failure {promotion.failure_id} was published in {draft}, which never changes."
        )
    of_member = draft.promotions.filter(name=name).order_by("pk")
    current = members_named(draft, [name]).get(name)
    base, last = promotion.before, of_member.last()
    promotion.delete()
    if current is None:
        return
    if last and current["case_id"] != last.case_id:  # The case was edited or replaced since.
        base = current | {"regression": base["regression"] if base else []}
    elif base:
        tags = base["tags"] if current["tags"] == promotion.edits.get("tags") else current["tags"]
        base = base | {"private": current["private"], "tags": tags}
    if remaining := list(of_member):
        of_member.update(case_id=_write(draft, name, base, remaining)["case_id"])
    else:
        write_members(draft, {name: base})


def _write(draft: Version, name: str, base: Fields | None, promotions: list[Promotion]) -> Fields:
    """Store the member that results from the promotions, in order, on top of `base`."""
    failure = promotions[0].failure
    member = dict(base or {}) or {
        "name": name,
        "case_id": failure.case_id,
        "tags": failure.output.tags,
        "private": False,
        "origin": Member.Origin.PROMOTED.value,
        "regression": [],
    }
    edits = {key: value for promotion in promotions for key, value in promotion.edits.items()}
    case = Case.objects.get(pk=member["case_id"])
    member["private"] = member["private"] or is_private(case.pk) or is_private(failure.case_id)
    prompt, expect = edits.get("prompt", case.prompt), edits.get("expect", case.expect)
    [member["case_id"]] = store_cases([CaseContent(name, prompt, case.kind, expect)])
    member["tags"] = edits.get("tags", member["tags"])
    targets = [*member["regression"], *(t for promotion in promotions for t in promotion.targets)]
    unique = {repr(sorted(target.items())): target for target in targets}
    member["regression"] = [unique[key] for key in sorted(unique)]
    write_members(draft, {name: member})
    return member


def name_in(set_name: str, case: Case) -> str:
    """The name under which the set has this case, or would: another prompt may have its own."""
    promoted = Promotion.objects.filter(version__eval_set__name=set_name, failure__case=case)
    if name := promoted.values_list("name", flat=True).first():
        return name
    members = Member.objects.filter(version__eval_set__name=set_name, name=case.name)
    is_known = members.filter(Q(case=case) | Q(case__prompt=case.prompt)).exists()
    is_taken = not is_known and members.exists()
    return f"{case.name}-{case.hash[:6]}" if is_taken else case.name


def _targets(failure: Failure) -> list[dict[str, Any]]:
    """What an output must do to pass the case from now on."""
    targets: list[dict[str, Any]] = []
    for reason in failure.reasons.all():
        if reason.kind == Reason.Kind.LOWEST:
            targets.append({"dimension": reason.subject, "level": reason.passing_level})
        elif reason.kind != Reason.Kind.SUSPECTED:
            targets.append({"check": reason.subject or "not_flagged"})
    return targets


def _ratings(failures: list[Failure]) -> dict[int, list[dict[str, Any]]]:
    found = defaultdict(list)
    current = Rating.objects.filter(current=True, set_aside=False).order_by("pk")
    for batch in batches(failure.output_id for failure in failures):
        ratings = current.filter(item__output__in=batch)
        for rating in ratings.select_related("rater", "item__population__rubric"):
            rubric = rating.item.population.rubric
            names = [dimension.name for dimension in rubric.spec.dimensions]
            found[rating.item.output_id or 0].append(
                {
                    "rater": rating.rater.name,
                    "rubric": str(rubric),
                    "scores": dict(zip(names, rating.scores, strict=False)),
                    "comment": rating.comment,
                }
            )
    return found
