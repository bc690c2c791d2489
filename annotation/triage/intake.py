"""Outputs enter and leave the queue by themselves, as checks and ratings come in."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation.triage.models import Failure, Reason
from annotation.triage.rules import Cause, Opinion, causes
from scoring.db import batches, insert_rows
from scoring.ratings.models import Population, Rating
from scoring.runs.models import Output


def on_checked(failed: dict[int, dict[str, str]], **_: Any) -> None:
    for batch in batches(failed):
        wanted = {pk: {Cause("check", *failure) for failure in failed[pk].items()} for pk in batch}
        _settle(wanted, Q(kind=Reason.Kind.CHECK), population_id=None)


def on_rated(population: Population, item_ids: Sequence[int], **_: Any) -> None:
    rubric, overlap = population.rubric.spec, population.study.overlap
    fields = ("rater__name", "rater__is_judge", "scores", "flagged", "comment")
    for batch in batches(item_ids):
        ratings = Rating.objects.filter(item__in=batch, current=True, item__gold=False)
        opinions: dict[int, list[Opinion]] = defaultdict(list)
        for output, aside, *opinion in ratings.values_list("item__output", "set_aside", *fields):
            opinions[output] += [] if aside else [Opinion(*opinion)]
        wanted = {
            pk: causes(sorted(said, key=lambda o: o.rater), rubric, overlap)
            for pk, said in opinions.items()
        }
        _settle(wanted, Q(population=population.pk), population_id=population.pk)


def _settle(wanted: dict[int, set[Cause]], scope: Q, *, population_id: int | None) -> None:
    """Make each output's reasons within the scope exactly the wanted ones."""
    stored = Reason.objects.filter(scope, failure__output__in=list(wanted))
    present = {
        (output, Cause(*cause)): pk
        for pk, output, *cause in stored.values_list("pk", "failure__output", *Cause._fields)
    }
    needed = {(output, cause) for output, found in wanted.items() for cause in found}
    new, gone = sorted(needed - present.keys()), present.keys() - needed
    if not (new or gone):
        return
    failures = Failure.objects.filter(output__in={output for output, _ in (*new, *gone)})
    entering = Output.objects.filter(pk__in={output for output, _ in new}, failure=None)
    rows = entering.order_by("pk").values_list("pk", "case_id")
    insert_rows(Failure, ({"output_id": output, "case_id": case} for output, case in rows))
    ids = dict(failures.values_list("output_id", "pk"))
    source = {"population_id": population_id}
    insert_rows(Reason, ({"failure_id": ids[pk], **source, **cause._asdict()} for pk, cause in new))
    for batch in batches(present[key] for key in gone):
        Reason.objects.filter(pk__in=batch).delete()

    reasons = Reason.objects.filter(failure=OuterRef("pk"))
    confirmed = Exists(reasons.exclude(kind=Reason.Kind.SUSPECTED))
    # Dismissing a judge's suspicion doesn't dismiss what people find later.
    failures.filter(confirmed, suspected=True, state=Failure.State.DISMISSED).update(
        state=Failure.State.OPEN, note="", decided_by="", decided_at=None
    )
    failures.filter(state=Failure.State.OPEN).update(suspected=~confirmed)
    if gone:
        failures.filter(~Exists(reasons), state=Failure.State.OPEN).delete()
