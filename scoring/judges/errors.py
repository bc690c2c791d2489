"""Outputs and pairs that a judge has no answer for. An error is never a score."""

from collections import defaultdict

from django.db.models import Count, QuerySet

from scoring.judges.models import Question


def errors_in(population_id: int) -> QuerySet[Question]:
    return Question.objects.filter(item__population=population_id).exclude(error="")


def count_errors(population_id: int) -> dict[str, dict[str, int]]:
    """By rater and class. Each order of a pair counts."""
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    groups = errors_in(population_id).values_list("setup__rater__name", "error")
    for rater, error, count in sorted(groups.annotate(Count("pk"))):
        counts[rater][error] = count
    return dict(counts)
