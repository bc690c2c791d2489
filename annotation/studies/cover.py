"""Leads review too, so what they could still be dealt stays covered until they uncover it."""

from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.studies.models import Assignment, Seat, Sighting, Slot, Study
from scoring.activity.log import record
from scoring.db import batches, exclusive, insert_rows
from scoring.names import counted
from scoring.ratings.models import Rater, Rating
from scoring.runs.models import Output


def covered_outputs(rater_id: int) -> QuerySet[Output]:
    studies = Study.objects.open_to(rater_id).exclude(state=Study.State.CLOSED)
    aside = Seat.objects.filter(rater=rater_id, set_aside=True).values("study")
    studies = studies.exclude(pk__in=aside)
    mine = Assignment.objects.filter(slot=OuterRef("pk"), rater=rater_id)
    mine_held = Assignment.objects.filter(
        slot=OuterRef(OuterRef("pk")), rater=rater_id, state=Assignment.State.HELD
    )
    is_short = Q(overlap__gt=OuterRef("answers"))
    dealable = Slot.objects.filter(
        # Asked from the slot, so that the database starts from the output and not from a study.
        Exists(studies.filter(pk=OuterRef("study")).filter(is_short | Exists(mine_held))),
        ~Exists(mine.filter(state__in=(Assignment.State.SAVED, Assignment.State.SKIPPED))),
        ~Exists(Rating.objects.filter(item=OuterRef("item"), rater=rater_id)),
        gold_scores__isnull=True,
    )
    return Output.objects.filter(
        Exists(dealable.filter(item__output=OuterRef("pk")))
        | Exists(dealable.filter(other__output=OuterRef("pk"))),
        ~Exists(Sighting.objects.filter(rater=rater_id, output=OuterRef("pk"))),
    )


def show(rater_id: int, output_ids: Iterable[int]) -> set[int]:
    """Which of the outputs must stay covered. The others count as seen from now on."""
    ids = set(output_ids)
    covered = set(covered_outputs(rater_id).filter(pk__in=ids).values_list("pk", flat=True))
    uncover(rater_id, ids - covered)
    return covered


@exclusive()
def uncover_by_choice(rater: Rater, output_ids: Sequence[int]) -> None:
    uncover(rater.pk, output_ids)
    what = f"output {output_ids[0]}" if len(output_ids) == 1 else counted(len(output_ids), "output")
    record("uncovered", what, by=rater.name)


def uncover(rater_id: int, output_ids: Iterable[int]) -> None:
    for batch in batches(output_ids):
        seen = Sighting.objects.filter(rater=rater_id).values("output")
        unseen = (
            Output.objects.filter(pk__in=batch).exclude(pk__in=seen).values_list("pk", flat=True)
        )
        if unseen.exists():
            with exclusive():
                insert_rows(Sighting, ({"rater_id": rater_id, "output_id": pk} for pk in unseen))
