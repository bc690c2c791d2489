"""A reviewer's own answers, as blind as they were when given."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.review.saving import history
from annotation.studies.models import Assignment
from scoring.ratings.models import Rating, Vote


def saved_by(rater_id: int) -> QuerySet[Assignment]:
    saved = Assignment.objects.filter(rater=rater_id, saved_at__isnull=False, training=False)
    return saved.order_by("-saved_at")


def with_answers(
    assignments: QuerySet[Assignment], rater_id: int
) -> list[tuple[Assignment, Rating | Vote]]:
    page = list(assignments.select_related("slot__item__output__case", "slot__study"))
    ratings = Rating.objects.filter(item__in=[a.slot.item_id for a in page], rater=rater_id)
    votes = Vote.objects.filter(token__in=[a.token for a in page])
    said: dict[object, Rating | Vote] = {r.item_id: r for r in ratings.filter(current=True)}
    said |= {vote.token: vote for vote in votes.filter(current=True)}
    return [(a, said[a.token if a.slot.other_id else a.slot.item_id]) for a in page]


@dataclass(frozen=True)
class Lesson:
    dimension: str
    given: int | None
    ruled: int
    description: str


def feedback(assignment: Assignment) -> Sequence[Lesson]:
    """How a training answer compares with the lead's ruling."""
    rubric = assignment.slot.study.rubric.spec
    given = history(assignment)[-1].scores
    return [
        Lesson(dimension.name, mine, ruled, dimension.levels[rubric.scale.index(ruled)].description)
        for dimension, mine, ruled in zip(
            rubric.dimensions, given, assignment.slot.gold_scores or (), strict=True
        )
        if ruled is not None
    ]
