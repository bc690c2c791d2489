"""Reading the queue, and the decisions that need no eval set."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation.studies.lifecycle import pick
from annotation.studies.models import Study
from annotation.triage.models import Failure, Reason, reason_title
from scoring.activity.log import record
from scoring.db import batches, exclusive
from scoring.errors import BadInput
from scoring.names import counted
from scoring.ratings.models import Item

TABS = ("open", "suspected", "promoted", "dismissed")


@dataclass(frozen=True)
class Filter:
    tab: str = "open"
    reason: str = ""  # A check's name, "flag" or "lowest".
    model: str = ""
    dimension: str = ""

    def failures(self) -> QuerySet[Failure]:
        if self.tab in ("open", "suspected"):
            found = Failure.objects.filter(state=Failure.State.OPEN, suspected=self.tab != "open")
        else:
            found = Failure.objects.filter(state=self.tab)
        reasons = Reason.objects.filter(failure=OuterRef("pk"))
        if self.reason in Reason.Kind.values:
            found = found.filter(Exists(reasons.filter(kind=self.reason)))
        elif self.reason:
            found = found.filter(
                Exists(reasons.filter(kind=Reason.Kind.CHECK, subject=self.reason))
            )
        if self.dimension:
            kind = Reason.Kind.SUSPECTED if self.tab == "suspected" else Reason.Kind.LOWEST
            found = found.filter(Exists(reasons.filter(kind=kind, subject=self.dimension)))
        return found.filter(output__run__model=self.model) if self.model else found


def listing(failures: QuerySet[Failure]) -> list[dict]:
    reasons: dict[int, dict[str, None]] = defaultdict(dict)
    stated = Reason.objects.filter(failure__in=failures).order_by("kind", "subject")
    for pk, kind, subject in stated.values_list("failure", "kind", "subject"):
        reasons[pk][reason_title(kind, subject)] = None
    rows = failures.order_by("pk").values_list("pk", "case__name", "output__run__model")
    return [{"id": pk, "case": c, "model": m, "reasons": list(reasons[pk])} for pk, c, m in rows]


def find_failures(ids: Iterable[int]) -> list[Failure]:
    wanted = list(dict.fromkeys(ids))
    related = Failure.objects.select_related("case", "output__run").prefetch_related("reasons")
    found = {failure.pk: failure for b in batches(wanted) for failure in related.filter(pk__in=b)}
    if missing := [str(pk) for pk in wanted if pk not in found]:
        raise BadInput(
            f"There is no failure {', '.join(missing)}; a correction may have removed it."
        )
    return [found[pk] for pk in wanted]


def decide(failures: list[Failure], state: Failure.State, *, note: str, by: str) -> None:
    if taken := next((f for f in failures if f.state != Failure.State.OPEN), None):
        raise BadInput(f"Failure {taken.pk} was {taken.state} already, by {taken.decided_by}.")
    for batch in batches(failure.pk for failure in failures):
        decision = {"state": state, "note": note, "decided_by": by, "decided_at": timezone.now()}
        Failure.objects.filter(pk__in=batch).update(**decision)
    cases = list(dict.fromkeys(failure.case.name for failure in failures))
    named = ", ".join(cases[:5]) + (f" and {len(cases) - 5:,} more" if cases[5:] else "")
    record(state.value, f"{counted(len(failures), 'failure')} of {named}", by=by)


@exclusive()
def dismiss(ids: Iterable[int], *, note: str, by: str) -> int:
    if not note.strip():
        raise BadInput("Say why it is dismissed.")
    failures = find_failures(ids)
    decide(failures, Failure.State.DISMISSED, note=note.strip(), by=by)
    for failure in failures:
        failure.dismissed_for = sorted({str(reason) for reason in failure.reasons.all()})
    Failure.objects.bulk_update(failures, ["dismissed_for"], batch_size=200)
    return len(failures)


@exclusive()
def send_to_review(ids: Iterable[int]) -> int:
    """Have people look at what a judge suspects, blind, in the study where the judge rated it."""
    outputs: dict[int, set[int]] = defaultdict(set)
    for failure in find_failures(ids):
        if not failure.suspected:
            raise BadInput(f"Failure {failure.pk} is not a suspected one.")
        outputs[max(r.population_id or 0 for r in failure.reasons.all())].add(failure.output_id)
    for population, output_ids in outputs.items():
        items = Item.objects.filter(population=population, gold=False)
        picked = (
            items.filter(output__in=b).values_list("pk", flat=True) for b in batches(output_ids)
        )
        pick(Study.objects.get(pk=population), [pk for batch in picked for pk in batch])
    return sum(map(len, outputs.values()))
