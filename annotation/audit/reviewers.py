"""Each reviewer's record in a study: gold accuracy, agreement with the rest, pace and drift."""

from collections import defaultdict
from dataclasses import dataclass

from annotation.audit.models import SetAside
from annotation.audit.scores import Scores
from annotation.studies.models import Assignment, Study
from scoring.ratings.models import Rater, Rating
from scoring.stats.proportions import Rate, rate
from scoring.stats.reviewers import Standing, audit_reviewers


@dataclass(frozen=True)
class Record:
    rater: Rater
    standing: Standing | None  # On the one dimension asked for.
    gold: Rate  # Ruled scores that they matched, training aside.
    done: int
    seconds_each: float | None
    set_aside: SetAside | None


def records(study: Study, scores: Scores, dimension: int) -> list[Record]:
    times = None if scores.times is None else [scores.times[scores.scored(dimension)]]
    audits = audit_reviewers([scores.ratings(dimension)], times, weights=scores.weights)
    standings = {audit.name: audit.dimensions[0] for audit in audits}
    seats = {seat.rater_id: seat for seat in study.seats.all()}
    aside = {record.rater_id: record for record in study.set_asides.filter(restored_at=None)}
    gold = _gold_accuracy(study)
    voted = set(study.population.votes.values_list("rater", flat=True).distinct())
    names = {rater.name for rater in scores.raters}
    found = []
    for rater in Rater.objects.filter(is_judge=False).order_by("name"):
        seat = seats.get(rater.pk)
        done = seat.done if seat else 0
        if done or rater.name in names or rater.pk in aside or rater.pk in voted:
            pace = seat.seconds / done if seat and done else None
            accuracy = gold.get(rater.pk) or rate([])
            found.append(
                Record(rater, standings.get(rater.name), accuracy, done, pace, aside.get(rater.pk))
            )
    return found


def _gold_accuracy(study: Study) -> dict[int, Rate]:
    slots = study.slots.filter(gold_scores__isnull=False, retired=False)
    answers = dict(slots.values_list("item", "gold_scores"))
    trained = set(
        Assignment.objects.filter(slot__in=slots, training=True).values_list("slot__item", "rater")
    )
    trials: dict[int, list[tuple[bool, int]]] = defaultdict(list)
    ratings = Rating.objects.filter(item__in=slots.values("item"), audited=True)
    for item, rater, given in ratings.values_list("item", "rater", "scores"):
        if (item, rater) not in trained:
            both = zip(given, answers[item] or (), strict=True)
            trials[rater] += [
                (mine == ruled, item) for mine, ruled in both if None not in (mine, ruled)
            ]
    return {rater: rate(*zip(*hits, strict=True)) for rater, hits in trials.items() if hits}
