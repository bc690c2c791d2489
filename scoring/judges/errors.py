"""Outputs and pairs that a judge has no answer for. An error is never a score."""

from collections import defaultdict

from django.db.models import Count, QuerySet

from scoring.evalsets.cases import private_cases
from scoring.judges.halves import veil
from scoring.judges.models import Judging, Question


def errors_in(population_id: int) -> QuerySet[Question]:
    return Question.objects.filter(item__population=population_id).exclude(error="")


def first_reason(judging: Judging) -> str | None:
    """A reason may quote the judge, so it is never of a private case or a veiled one."""
    errors = errors_in(judging.population_id).filter(setup=judging.setup).order_by("pk")
    public = errors.exclude(item__output__case__in=private_cases())
    hides, rater = veil().hides, judging.setup.rater.name
    reasons = public.values_list("item__case_name", "why")
    return next((why for case, why in reasons if not hides(rater, case)), None)


def count_errors(population_id: int) -> dict[str, dict[str, int]]:
    """By rater and class. Each order of a pair counts."""
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    groups = errors_in(population_id).values_list("setup__rater__name", "error")
    for rater, error, count in sorted(groups.annotate(Count("pk"))):
        counts[rater][error] = count
    return dict(counts)
