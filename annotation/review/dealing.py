"""Which output a reviewer gets next. This is the one place that decides it."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import BigIntegerField, Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.review.saving import seats
from annotation.studies.models import FIRST_TURN, LOTS, Assignment, Seat, Sighting, Slot, Study
from annotation.studies.slots import reopen
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.hashing import lot
from scoring.prepared import execute, insert, prepared
from scoring.ratings.models import Rating

LEASE = timedelta(minutes=30)
MAX_LEASES = 2  # The item on show, and the next.

MOVE_SEAT = 'UPDATE studies_seat SET "cursor" = %s, dealt = %s WHERE id = %s'
TAKE_SLOT = "UPDATE studies_slot SET free = free - 1 WHERE id = %s"


@prepared
def _next_slot(study_id: int, rater_id: int, cursor: int, shuffle: int) -> QuerySet[Slot]:
    """Blocks in turn; within one, reopened slots first, then an order that is this reviewer's own.

    The partial index `free_slots` and the cursor keep it from looking past one block.
    """
    dealt = Assignment.objects.filter(slot=OuterRef("pk"), rater=rater_id)
    free = Slot.objects.filter(
        ~Exists(dealt.exclude(state=Assignment.State.LAPSED)),
        ~Exists(Rating.objects.filter(item=OuterRef("item"), rater=rater_id)),
        study=study_id,
        free__gt=0,
        turn__gte=cursor,
    )
    own_order = ExpressionWrapper(F("lot") * shuffle % LOTS, BigIntegerField())
    return free.order_by("turn", "-reopened", own_order)[:1]


@exclusive()
def hold(rater_id: int, count: int = 1, *, first: int | None = None) -> list[uuid.UUID]:
    """The tokens of what the reviewer holds, oldest first, after dealing them up to `count`.

    Studies are worked oldest first, after the one whose id is `first`.
    """
    now = timezone.now()
    held = []
    for lease in sorted(_leases(rater_id, now), key=lambda lease: lease.dealt_at):
        if lease.rater_id == rater_id and lease.study_state == Study.State.OPEN:
            held.append(lease)
        elif lease.lease_until < now:
            reopen(lease, Assignment.State.LAPSED)
    for surplus in held[MAX_LEASES:]:
        reopen(surplus, Assignment.State.LAPSED)
    if ageing := [lease.pk for lease in held if lease.lease_until < now + LEASE * 0.9]:
        Assignment.objects.filter(pk__in=ageing).update(lease_until=now + LEASE)
    tokens = [lease.token for lease in held[:MAX_LEASES]]
    count = min(count, MAX_LEASES)
    for seat in _seats(rater_id, first) if len(tokens) < count else ():
        while len(tokens) < count and (token := _deal(seat)):
            tokens.append(token)
        if len(tokens) == count:
            break
    return tokens[:count]


@exclusive()
def skip(assignment: Assignment) -> None:
    if Assignment.objects.filter(pk=assignment.pk, state=Assignment.State.HELD).exists():
        reopen(assignment, Assignment.State.SKIPPED)
        seat = Seat.objects.filter(study=assignment.slot.study_id, rater=assignment.rater_id)
        seat.update(skipped=F("skipped") + 1)


@exclusive()
def unskip(assignment: Assignment) -> None:
    if assignment.state != Assignment.State.SKIPPED:
        return
    slot = assignment.slot
    if slot.gold_scores is None:
        if slot.free < 1:
            raise BadInput("Someone else has been dealt the item that you skipped.")
        execute(TAKE_SLOT, slot.pk)
    terms = {"state": Assignment.State.HELD, "lease_until": timezone.now() + LEASE}
    Assignment.objects.filter(pk=assignment.pk).update(**terms)
    Seat.objects.filter(study=slot.study_id, rater=assignment.rater_id).update(
        skipped=F("skipped") - 1
    )


@exclusive()
def deal_skipped_again(rater_id: int) -> None:
    skipped = Assignment.objects.filter(rater=rater_id, state=Assignment.State.SKIPPED)
    skipped.update(state=Assignment.State.LAPSED)
    Seat.objects.filter(rater=rater_id).update(skipped=0, cursor=FIRST_TURN)


@exclusive()
def turn_to(rater_id: int, study: Study) -> None:
    """Give back what the reviewer holds in other studies."""
    held = Assignment.objects.filter(rater=rater_id, state=Assignment.State.HELD)
    for assignment in held.exclude(slot__study=study).select_related("slot"):
        reopen(assignment, Assignment.State.LAPSED)


@prepared
def _leases(rater_id: int, now: datetime) -> QuerySet[Any]:
    """The reviewer's own, and anyone's that have run out."""
    leases = Assignment.objects.filter(state=Assignment.State.HELD).filter(
        Q(rater=rater_id) | Q(lease_until__lt=now)
    )
    return leases.annotate(study_state=F("slot__study__state"))


@prepared
def unfinished_studies(rater_id: int) -> QuerySet[Study]:
    return (
        Study.objects.open_to(rater_id)
        .filter(state=Study.State.OPEN, outstanding__gt=0)
        .order_by("pk")
    )


def _seats(rater_id: int, first: int | None) -> Iterator[Seat]:
    for study in sorted(
        unfinished_studies(rater_id), key=lambda study: (study.pk != first, study.pk)
    ):
        [seat] = seats(study.pk, rater_id) or [Seat.objects.create(study=study, rater_id=rater_id)]
        seat.study = study
        if seat.cursor <= study.last_block and not seat.set_aside:
            yield seat


def _deal(seat: Seat) -> uuid.UUID | None:
    study, rater_id = seat.study, seat.rater_id
    shuffle = 1 + int(lot(study.seed, rater_id) * (LOTS - 1))
    slot = next(iter(_next_slot(study.pk, rater_id, seat.cursor, shuffle)), None)
    seat.cursor = slot.turn if slot else study.last_block + 1
    seat.dealt += slot is not None
    execute(MOVE_SEAT, seat.cursor, seat.dealt, seat.pk)
    if slot is None:
        return None
    training = seat.dealt <= study.training_items
    wants_gold = training or lot(study.seed, rater_id, seat.dealt) < study.gold_percent / 100
    if study.gold_size and wants_gold and (gold := _unseen_gold(seat).first()):
        return _lease(gold, seat, training=training)
    execute(TAKE_SLOT, slot.pk)
    return _lease(slot, seat, training=False)


def _lease(slot: Slot, seat: Seat, *, training: bool) -> uuid.UUID:
    now = timezone.now()
    terms = {"state": Assignment.State.HELD, "dealt_at": now, "lease_until": now + LEASE}
    if slot.reopened or slot.gold_scores is not None:
        # One that lapsed comes back with its old token, so a late save of it stays idempotent.
        lapsed = Assignment.objects.filter(slot=slot, rater=seat.rater_id)
        if lapsed.update(**terms):
            return lapsed.get().token
    swapped = slot.other_id is not None and lot(seat.study.seed, seat.rater_id, slot.lot, 2) < 0.5
    token = uuid.uuid4()
    insert(
        Assignment(
            token=token,
            slot=slot,
            rater_id=seat.rater_id,
            swapped=swapped,
            training=training,
            **terms,
        )
    )
    return token


def _unseen_gold(seat: Seat) -> QuerySet[Slot]:
    """Gold items that this reviewer has not met in the study, and won't meet in its sample."""
    output = OuterRef("item__output")
    dealt = Assignment.objects.filter(rater=seat.rater_id, slot__study=seat.study_id)
    return Slot.objects.filter(
        ~Exists(dealt.filter(slot__item__output=output).exclude(state=Assignment.State.LAPSED)),
        ~Exists(Slot.objects.filter(study=seat.study_id, item__output=output, free__gt=0)),
        ~Exists(Sighting.objects.filter(rater=seat.rater_id, output=output)),
        study=seat.study_id,
        gold_scores__isnull=False,
        retired=False,
    ).order_by(F("lot") * (1 + int(lot(seat.rater_id) * (LOTS - 1))) % LOTS)


@dataclass(frozen=True)
class Remaining:
    """Why a reviewer has nothing to rate."""

    held_by_others: int  # They come back if the lease lapses.
    for_others: int  # Answers still needed, which must come from other people.
    paused: int
    skipped: int = 0  # By this reviewer, and taken by nobody since.

    @property
    def all_done(self) -> bool:
        return not (self.held_by_others or self.for_others or self.paused)


def remaining(rater_id: int) -> Remaining:
    unfinished = list(Study.objects.open_to(rater_id).filter(outstanding__gt=0))
    running = [study for study in unfinished if study.state == Study.State.OPEN]
    mine = Assignment.objects.filter(slot=OuterRef("slot"), rater=rater_id)
    held = Assignment.objects.filter(
        ~Exists(mine.exclude(state=Assignment.State.LAPSED)),
        ~Exists(Rating.objects.filter(item=OuterRef("slot__item"), rater=rater_id)),
        state=Assignment.State.HELD,
        slot__study__in=running,
        slot__gold_scores__isnull=True,
    )
    return Remaining(
        held_by_others=held.values("slot").distinct().count(),
        for_others=sum(study.outstanding for study in running),
        skipped=Assignment.objects.filter(
            rater=rater_id,
            state=Assignment.State.SKIPPED,
            slot__study__in=running,
            slot__free__gt=0,
        ).count(),
        paused=sum(study.state == Study.State.PAUSED for study in unfinished),
    )
