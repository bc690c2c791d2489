"""Keeping slots and counters true when something other than one save changes them."""

from collections.abc import Iterable

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum, Value
from django.db.models.functions import Coalesce, Greatest, Least

from annotation.studies.models import FIRST_TURN, Assignment, Seat, Slot, Study
from scoring.db import batches
from scoring.ratings.models import Drawn, Rating, Vote


def recount(study: Study, *, item_ids: Iterable[int] | None = None) -> None:
    """Work out afresh how many blind answers the slots have, and to how many more they can go."""
    slots = study.slots.filter(gold_scores__isnull=True)
    mine = Assignment.objects.filter(slot=OuterRef("pk"))
    held = _count(mine.filter(state=Assignment.State.HELD), "slot")
    if study.is_side_by_side:
        votes = Vote.objects.filter(token=OuterRef("token"), audited=True, set_aside=False)
        answers = _count(mine.filter(Exists(votes)), "slot")
    else:
        people = Rating.objects.filter(audited=True, set_aside=False, rater__is_judge=False)
        answers = _count(people.filter(item=OuterRef("item")), "item")
    parts = [slots] if item_ids is None else [slots.filter(item__in=b) for b in batches(item_ids)]
    for part in parts:
        part.update(answers=answers, free=study.overlap - answers - held)
    update_totals(study)
    study.seats.update(cursor=FIRST_TURN)


def update_totals(study: Study) -> None:
    lacking = Greatest(Value(study.overlap) - F("answers"), 0)
    regular = Q(gold_scores__isnull=True)
    totals = study.slots.aggregate(
        size=Count("pk", filter=regular),
        gold_size=Count("pk", filter=~regular & Q(retired=False)),
        outstanding=Sum(lacking, filter=regular, default=0),
    )
    for name, total in totals.items():
        setattr(study, name, total)
    study.save()


def reopen(assignment: Assignment, state: Assignment.State) -> None:
    """End a lease without an answer that counts. Its slot is dealt before any fresh one."""
    slot = assignment.slot
    held = Assignment.objects.filter(pk=assignment.pk, state=Assignment.State.HELD)
    if held.update(state=state) and slot.gold_scores is None:
        Slot.objects.filter(pk=slot.pk).update(free=F("free") + 1, reopened=True)
        Seat.objects.filter(study=slot.study_id).update(cursor=Least("cursor", slot.turn))


def in_random_sample(study: Study) -> Q:
    """Which of the study's ratings estimates may use.

    A picked output that the sample holds too was rated out of turn. It counts once dealing has
    reached its block: sooner would favour suspects, and never would leave them out.
    """
    if not study.waves:
        return Q(drawn=Drawn.RANDOM)
    sampled = study.slots.exclude(block=None)
    in_turn = Q(drawn=Drawn.RANDOM, item__slots__turn__gt=FIRST_TURN)
    early = sampled.filter(turn=FIRST_TURN)
    if not early.exists():
        return in_turn
    untouched = sampled.filter(answers=0, turn__gt=FIRST_TURN).order_by("block")
    if (frontier := untouched.values_list("block", flat=True).first()) is not None:
        early = early.filter(block__lt=frontier)
    return in_turn | Q(item__in=list(early.values_list("item_id", flat=True)))


def _count(rows: QuerySet, group: str) -> Coalesce:
    return Coalesce(Subquery(rows.values(group).annotate(n=Count("pk")).values("n")), 0)
