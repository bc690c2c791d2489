"""How far a study is, and how long the rest will take."""

from dataclasses import dataclass

from django.db.models import Count, Max, Q, QuerySet, Sum

from annotation.studies.lifecycle import Plan, default_overlap
from annotation.studies.models import Assignment, Seat, Study
from scoring.names import counted
from scoring.ratings.models import Rater
from scoring.ratings.rubrics import rubric_for
from scoring.runs.models import Output

# What a study's length is reckoned from until it has a pace of its own.
SECONDS_TO_LOOK = 8
SECONDS_A_DIMENSION = 3
ANSWERS_FOR_A_PACE = 5


def assumed_pace(dimensions: int, *, side_by_side: bool) -> float:
    return SECONDS_TO_LOOK + SECONDS_A_DIMENSION * (1 if side_by_side else dimensions)


def pace(study: Study, done: int, seconds: float) -> float:
    """Seconds an answer."""
    if done >= ANSWERS_FOR_A_PACE and seconds:
        return seconds / done
    return assumed_pace(len(study.rubric.spec.dimensions), side_by_side=study.is_side_by_side)


def duration(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return f"{minutes} min" if minutes < 90 else f"{minutes / 60:,.1f} hours"


def forecast(outputs: QuerySet[Output], plan: Plan) -> str:
    """What a study would ask of people, before it is opened."""
    sizes = outputs.aggregate(
        cases=Count("case", distinct=True), drawable=Count("pk", filter=Q(problem=""))
    )
    cases = min(plan.cases or sizes["cases"], sizes["cases"])
    overlap = plan.overlap or default_overlap(plan.reviewers)
    answers = round(sizes["drawable"] * cases / (sizes["cases"] or 1)) * overlap
    is_votes = plan.kind == Study.Kind.VOTES
    rubric = plan.rubric or rubric_for(outputs.values_list("pk", flat=True).iterator())
    each = assumed_pace(len(rubric.spec.dimensions), side_by_side=is_votes)
    return (
        f"About {counted(answers, 'vote' if is_votes else 'rating')} on {counted(cases, 'case')}: "
        f"{duration(answers * each)} of work in all, at {each:.0f} seconds each."
    )


def time_left(study: Study) -> str:
    """For the whole team together."""
    sums = study.seats.aggregate(done=Sum("done", default=0), seconds=Sum("seconds", default=0))
    return duration(study.outstanding * pace(study, **sums))


@dataclass(frozen=True)
class Worker:
    rater: Rater
    seat: Seat
    held: int
    last_saved: object

    @property
    def seconds_each(self) -> float | None:
        return self.seat.seconds / self.seat.done if self.seat.done else None


def workers(study: Study) -> list[Worker]:
    """Everyone who may work on the study or has done so, busiest first."""
    seats = {seat.rater_id: seat for seat in study.seats.all()}
    allowed = study.reviewers.all() or Rater.objects.filter(reviews=True)
    people = Rater.objects.filter(Q(pk__in=seats) | Q(pk__in=[rater.pk for rater in allowed]))
    activity = Assignment.objects.filter(slot__study=study).values_list("rater")
    held = Count("pk", filter=Q(state=Assignment.State.HELD))
    facts = {pk: rest for pk, *rest in activity.annotate(held=held, last=Max("saved_at"))}
    rows = [Worker(p, seats.get(p.pk, Seat()), *facts.get(p.pk, (0, None))) for p in people]
    return sorted(rows, key=lambda row: (-row.seat.done, row.rater.name))


def sampled_cases(study: Study) -> tuple[int, int]:
    """How many cases the sample holds, and how many the population does."""
    cases = Count("output__case", distinct=True)
    everything = study.population.items.filter(gold=False).aggregate(n=cases)["n"]
    if study.rate >= 1:
        return everything, everything
    sample = study.population.items.filter(slots__block__isnull=False)
    return sample.aggregate(n=cases)["n"], everything
