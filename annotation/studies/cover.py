"""Leads review too, so what they could still be dealt stays covered until they uncover it."""

from collections.abc import Iterable, Sequence

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from annotation.studies.models import Assignment, Seat, Sighting, Slot, Study
from scoring.activity.log import record
from scoring.db import batches, exclusive, insert_rows
from scoring.names import counted
from scoring.ratings.models import Item, Rater, Rating
from scoring.runs.models import Output


def covered_outputs(rater_id: int) -> QuerySet[Output]:
    """To be narrowed to a few, or asked whether there are any. `covered_in` is quicker for many."""
    dealable = _dealable(rater_id, _overlaps(rater_id))
    return Output.objects.filter(
        Exists(dealable.filter(item__output=OuterRef("pk")))
        | Exists(dealable.filter(other__output=OuterRef("pk"))),
        ~Exists(Sighting.objects.filter(rater=rater_id, output=OuterRef("pk"))),
    )


def covered_in(rater_id: int, study_id: int | None) -> set[int]:
    """The ids of all covered outputs of a study, or with none, of the workspace."""
    overlaps, covered = _overlaps(rater_id), set[int]()
    dealable = _dealable(rater_id, overlaps).filter(study__in=list(overlaps))
    for side, slots in (("item", dealable), ("other", dealable.exclude(other=None))):
        if study_id:  # Another study may deal the same output.
            held = Item.objects.filter(population=study_id, output=OuterRef(f"{side}__output"))
            slots = slots.filter(Q(study=study_id) | Exists(held))
        covered.update(slots.values_list(f"{side}__output", flat=True))
    seen = Sighting.objects.filter(rater=rater_id).values_list("output", flat=True)
    return covered.difference(seen) if covered else covered


def _overlaps(rater_id: int) -> dict[int, int]:
    """Of the studies that could deal to the person."""
    studies = Study.objects.open_to(rater_id).exclude(state=Study.State.CLOSED)
    aside = Seat.objects.filter(rater=rater_id, set_aside=True).values("study")
    return dict(studies.exclude(pk__in=aside).values_list("pk", "overlap"))


def _dealable(rater_id: int, overlaps: dict[int, int]) -> QuerySet[Slot]:
    # As a value and not a filter, so that the database can start from an output and not a study.
    alike = {n: [pk for pk in overlaps if overlaps[pk] == n] for n in set(overlaps.values())}
    overlap = Case(*(When(study__in=ids, then=n) for n, ids in alike.items()), default=0)
    mine, states = Assignment.objects.filter(rater=rater_id), Assignment.State
    held = mine.filter(state=states.HELD, slot__study__in=list(overlaps))
    return Slot.objects.filter(
        Q(answers__lt=overlap) | Q(pk__in=held.values("slot")),
        ~Exists(mine.filter(slot=OuterRef("pk"), state__in=(states.SAVED, states.SKIPPED))),
        ~Exists(Rating.objects.filter(item=OuterRef("item"), rater=rater_id)),
        gold_scores__isnull=True,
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
        seen = Sighting.objects.filter(rater=rater_id, output=OuterRef("pk"))
        unseen = Output.objects.filter(~Exists(seen), pk__in=batch).values_list("pk", flat=True)
        if unseen.exists():
            with exclusive():
                insert_rows(Sighting, ({"rater_id": rater_id, "output_id": pk} for pk in unseen))
