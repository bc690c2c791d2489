"""Outputs enter and leave the queue by themselves, as checks and ratings come in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.triage.models import Failure, Reason
from annotation.triage.rules import Cause, Opinion, causes
from scoring.db import batches, insert_rows
from scoring.judges.halves import veil
from scoring.judges.models import Prompt
from scoring.prepared import prepared
from scoring.ratings.models import Population, Rating
from scoring.runs.models import Output


def on_checked(failed: dict[int, dict[str, str]], **_: Any) -> None:
    for batch in batches(failed):
        wanted = {pk: {Cause("check", *failure) for failure in failed[pk].items()} for pk in batch}
        stored = _reasons(batch).filter(kind=Reason.Kind.CHECK)
        _settle(wanted, stored, population_id=None)


def on_rated(population: Population, item_ids: Sequence[int], **_: Any) -> None:
    rubric, overlap = population.rubric.spec, population.study.overlap
    for batch in batches(item_ids):
        opinions: dict[int, list[Opinion]] = defaultdict(list)
        for output, opinion in _heard(batch):
            opinions[output] += [opinion] if opinion else []
        wanted = {
            pk: causes(sorted(said, key=lambda o: o.rater), rubric, overlap)
            for pk, said in opinions.items()
        }
        _drop_settled_suspicions(wanted)
        _settle(wanted, _rated_reasons(population.pk, list(wanted)), population_id=population.pk)


def _heard(item_ids: list[int]) -> Iterator[tuple[int, Opinion | None]]:
    """Of a judge, only the prompt in use counts, and during tuning only on the working half."""
    rows = list(_opinions(item_ids))
    hides = veil().hides if any(prompt for _, _, _, prompt, *_ in rows) else None
    for output, case, aside, prompt, *said in rows:
        opinion = Opinion(*said)
        unused = prompt not in (None, Prompt.State.IN_USE)
        yield output, None if aside or unused or (hides and hides(opinion.rater, case)) else opinion


def _drop_settled_suspicions(wanted: dict[int, set[Cause]]) -> None:
    """A judge's suspicion adds nothing where a person has rated the output in another study."""
    if suspects := [pk for pk, found in wanted.items() if found and _only_suspected(found)]:
        people = Rating.objects.filter(rater__is_judge=False, set_aside=False)
        for pk in people.filter(item__output__in=suspects).values_list("item__output", flat=True):
            wanted[pk] = set()


@prepared
def _opinions(item_ids: list[int]) -> QuerySet:
    ratings = Rating.objects.filter(item__id__in=item_ids, current=True, item__gold=False)
    said = ("rater__name", "rater__is_judge", "scores", "flagged", "comment")
    return ratings.values_list(
        "item__output", "item__case_name", "set_aside", "rater__setup__prompt__state", *said
    )


def _reasons(output_ids: list[int]) -> QuerySet:
    reasons = Reason.objects.filter(failure__output__id__in=output_ids)
    return reasons.values_list("pk", "failure__output", *Cause._fields)


@prepared
def _rated_reasons(population_id: int, output_ids: list[int]) -> QuerySet:
    return _reasons(output_ids).filter(population=population_id)


def _settle(
    wanted: dict[int, set[Cause]], stored: Iterable[Any], *, population_id: int | None
) -> None:
    """Replace the stored reasons with the wanted ones."""
    present = {(output, Cause(*cause)): pk for pk, output, *cause in stored}
    needed = {(output, cause) for output, found in wanted.items() for cause in found}
    new, gone = sorted(needed - present.keys()), present.keys() - needed
    if not (new or gone):
        return
    touched = sorted({output for output, _ in (*new, *gone)})
    found = _failures(touched)
    insert_rows(
        Failure,
        (
            {"output_id": pk, "case_id": case, "suspected": _only_suspected(wanted[pk])}
            for pk, case, failure, *_ in found
            if failure is None
        ),
    )
    ids = {output: failure for output, _, failure, *_ in _failures(touched)}
    source = {"population_id": population_id}
    insert_rows(Reason, ({"failure_id": ids[pk], **source, **cause._asdict()} for pk, cause in new))
    for batch in batches(present[key] for key in gone):
        Reason.objects.filter(pk__in=batch).delete()
    # One that is open, and that people or a check still fail, stays as it is.
    if unsettled := [
        failure
        for pk, _, failure, state, suspected in found
        if failure and (state != Failure.State.OPEN or suspected or _only_suspected(wanted[pk]))
    ]:
        _restate(Failure.objects.filter(pk__in=unsettled))


@prepared
def _failures(output_ids: list[int]) -> QuerySet:
    outputs = Output.objects.filter(pk__in=output_ids).order_by("pk")
    return outputs.values_list("pk", "case_id", "failure", "failure__state", "failure__suspected")


def _only_suspected(found: set[Cause]) -> bool:
    return all(cause.kind == Reason.Kind.SUSPECTED for cause in found)


def _restate(failures: QuerySet[Failure]) -> None:
    """After their reasons changed. A dismissal covers only the reasons that it was made on."""
    reasons = Reason.objects.filter(failure=OuterRef("pk"))
    confirmed = Exists(reasons.exclude(kind=Reason.Kind.SUSPECTED))
    later = Reason.objects.filter(failure__in=failures.filter(state=Failure.State.DISMISSED))
    later = later.exclude(kind=Reason.Kind.SUSPECTED).select_related("failure")
    reopened = [r.failure_id for r in later if str(r) not in r.failure.dismissed_for]
    Failure.objects.filter(pk__in=reopened).update(
        state=Failure.State.OPEN, note="", decided_by="", decided_at=None
    )
    waiting = failures.filter(state=Failure.State.OPEN)
    waiting.update(suspected=~confirmed)
    waiting.filter(~Exists(reasons)).delete()
