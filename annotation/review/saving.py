"""Saving a reviewer's answer: idempotent on the assignment's token, however late it comes."""

import uuid
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotation.studies.cover import uncover
from annotation.studies.models import FIRST_TURN, Assignment, Seat, Sighting, Study
from annotation.studies.slots import reopen
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.prepared import execute, prepared
from scoring.ratings.answers import add_revision
from scoring.ratings.models import Drawn, Item, Rating, Vote
from scoring.signals import items_rated

LONGEST_LOOK_S = 300  # Anything longer was a break, not work.

MARK_SAVED = (
    "UPDATE studies_assignment SET state = 'saved', saved_at = %s, seconds = %s WHERE id = %s"
)
COUNT_FOR_SEAT = "UPDATE studies_seat SET done = done + 1, seconds = seconds + %s WHERE id = %s"
COUNT_FOR_SLOT = "UPDATE studies_slot SET answers = answers + 1, free = free - %s WHERE id = %s"
COUNT_FOR_STUDY = "UPDATE studies_study SET outstanding = outstanding - 1 WHERE population_id = %s"


@dataclass(frozen=True)
class Answer:
    scores: tuple[int | None, ...] = ()
    winner: str = ""
    comment: str = ""
    flagged: bool = False
    revision: int = 1
    seconds: float | None = None


def assignments_of(rater_id: int) -> QuerySet[Assignment]:
    related = ("slot__study__population__rubric", "slot__item", "slot__other")
    return Assignment.objects.filter(rater=rater_id).select_related(*related)


@prepared
def _by_token(rater_id: int, token: uuid.UUID) -> QuerySet[Assignment]:
    return assignments_of(rater_id).filter(token=token)


def find_assignment(rater_id: int, token: uuid.UUID) -> Assignment | None:
    return next(iter(_by_token(rater_id, token)), None)


@prepared
def seats(study_id: int, rater_id: int) -> QuerySet[Seat]:
    return Seat.objects.filter(study=study_id, rater=rater_id)


@prepared
def _sightings(rater_id: int, output_ids: list[int]) -> QuerySet:
    return Sighting.objects.filter(rater=rater_id, output__id__in=output_ids).values_list("pk")


def sides(assignment: Assignment) -> list[Item]:
    """The items as the reviewer sees them, from the left."""
    items = [item for item in (assignment.slot.item, assignment.slot.other) if item]
    return items[::-1] if assignment.swapped else items


def is_blind(assignment: Assignment) -> bool:
    return not _sightings(assignment.rater_id, [item.output_id or 0 for item in sides(assignment)])


def history(assignment: Assignment) -> list[Any]:
    """Every revision of the assignment's rating or vote, the current one last."""
    if assignment.slot.other_id:
        return _votes(assignment.token)
    return _ratings(assignment.slot.item_id, assignment.rater_id)


@prepared
def _votes(token: uuid.UUID) -> QuerySet[Vote]:
    return Vote.objects.filter(token=token).order_by("revision")


@prepared
def _ratings(item_id: int, rater_id: int) -> QuerySet[Rating]:
    return Rating.objects.filter(item=item_id, rater=rater_id).order_by("revision")


@exclusive()
def save(assignment: Assignment, answer: Answer) -> None:
    """Store the answer, or a correction of it. The assignment was read in this transaction."""
    study, is_first = assignment.slot.study, assignment.state != Assignment.State.SAVED
    [seat] = seats(study.pk, assignment.rater_id)
    if not is_first and assignment.training:
        return  # The right answer has been shown.
    blind = is_blind(assignment)
    revision = _record(assignment, answer, blind=blind, set_aside=seat.set_aside)
    if revision and not is_first and study.state == Study.State.CLOSED:
        raise BadInput("This study is closed, so its ratings can no longer be corrected.")
    if is_first:
        # Only what the audit can use fills the overlap; one imported meanwhile has filled it.
        counts = blind and revision == 1 and not seat.set_aside
        _count(assignment, seat, answer.seconds, adds_answer=counts)
    if assignment.training:
        uncover(assignment.rater_id, [assignment.slot.item.output_id or 0])
    if revision and not study.is_side_by_side and assignment.slot.gold_scores is None:
        items_rated.send(Rating, population=study.population, item_ids=[assignment.slot.item_id])


def _record(assignment: Assignment, answer: Answer, *, blind: bool, set_aside: bool) -> int | None:
    """The revision that was added, if any."""
    slot, items = assignment.slot, sides(assignment)
    shared = {
        "rater_id": assignment.rater_id,
        "comment": answer.comment,
        "revision": answer.revision,
        "set_aside": set_aside,
        "blind": blind,
    }
    if slot.other_id:
        left, right = items
        vote = Vote(
            population_id=slot.study_id,
            case_name=left.case_name,
            model_a=left.model,
            model_b=right.model,
            item_a=left,
            item_b=right,
            winner=answer.winner,
            token=assignment.token,
            **shared,
        )
        return add_revision(history(assignment), vote, content=("winner", "comment"))
    drawn = Drawn.PICKED if slot.turn == FIRST_TURN else Drawn.RANDOM
    rating = Rating(
        item_id=slot.item_id,
        scores=list(answer.scores),
        flagged=answer.flagged,
        drawn=drawn if slot.gold_scores is None else Drawn.GOLD,
        **shared,
    )
    return add_revision(history(assignment), rating, content=("scores", "flagged", "comment"))


def _count(assignment: Assignment, seat: Seat, seconds: float | None, *, adds_answer: bool) -> None:
    slot, now = assignment.slot, timezone.now()
    if seconds is None:
        seconds = (now - assignment.dealt_at).total_seconds()
    seconds = min(seconds, LONGEST_LOOK_S)
    if not adds_answer:
        reopen(assignment, Assignment.State.SAVED)
    execute(MARK_SAVED, now, seconds, assignment.pk)
    execute(COUNT_FOR_SEAT, seconds, seat.pk)
    if slot.gold_scores is not None or not adds_answer:
        return
    # A lease has kept its place already; a late save takes one, even if that exceeds the overlap.
    execute(COUNT_FOR_SLOT, int(assignment.state != Assignment.State.HELD), slot.pk)
    if slot.answers < slot.study.overlap:
        execute(COUNT_FOR_STUDY, slot.study_id)
