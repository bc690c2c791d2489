"""Reading a study's scores and votes for the statistics. Nothing is cached, so nothing is stale."""

import json
from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import numpy as np
from django.db.models import Count, Q, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from annotation.audit.scores import (
    NO_SCORE,
    NOT_BLIND,
    NOT_SAMPLED,
    SET_ASIDE,
    Scores,
    codes,
    people_first,
)
from annotation.studies.models import Study
from annotation.studies.slots import in_random_sample
from scoring.ratings import models
from scoring.stats.ranking import Vote
from scoring.stats.ratings import Rater

MOST_GROUPS = 24  # A tag with more values is an identifier, not a way to group.
MOST_WEEKS = 16


def scores_of(study: Study, *, facets: bool = False, times: bool = False) -> Scores:
    spec = study.rubric.spec
    ratings = models.Rating.objects.filter(item__population=study.pk)
    counted = ratings.filter(in_random_sample(study), audited=True, set_aside=False)
    fields: list[Any] = ["item_id", "item__case_name", "rater_id", Cast("scores", TextField())]
    rows = list(
        counted.values_list(*fields, *[Cast("created_at", TextField())] * (facets or times))
    )
    items, cases, rater_ids, texts, *clock = zip(*rows, strict=True) if rows else [()] * 5

    # Few lists of scores differ, so each is parsed once.
    width = len(spec.dimensions)
    lists = [(json.loads(text) + [None] * width)[:width] for text in dict.fromkeys(texts)]
    patterns = np.array([[NO_SCORE if s is None else s for s in row] for row in lists], np.int64)
    known = models.Rater.objects.filter(pk__in=set(rater_ids))
    by_id = {rater.pk: Rater(rater.name, rater.is_judge) for rater in known}
    raters = people_first(by_id.values())
    numbers = {pk: raters.index(rater) for pk, rater in by_id.items()}
    scores = Scores(
        dimensions=[dimension.name for dimension in spec.dimensions],
        scale=spec.scale,
        raters=raters,
        item=np.array(items, dtype=np.int64),
        case=codes(case or item for case, item in zip(cases, items, strict=True)),
        rater=np.array([numbers[pk] for pk in rater_ids], dtype=np.int64),
        table=patterns.reshape(-1, width)[codes(texts)],
        weights=spec.weights,
        threshold=spec.threshold,
        left_out=_left_out(ratings, len(rows)),
    )
    if not (clock and rows):
        return scores
    # As UTC text, which sorts by time, and loads several times faster than datetimes.
    scores = replace(scores, times=np.array(clock[0]))
    if facets:
        return replace(
            scores, facets={**_item_facets(study, scores.item), "time": _periods(clock[0])}
        )
    return scores


def _left_out(ratings: Any, counted: int) -> dict[str, int]:
    totals = ratings.aggregate(
        aside=Count("pk", filter=Q(current=True, set_aside=True)),
        kept=Count("pk", filter=Q(current=True, set_aside=False)),
        blind=Count("pk", filter=Q(audited=True, set_aside=False)),
    )
    counts = {
        SET_ASIDE: totals["aside"],
        NOT_BLIND: totals["kept"] - totals["blind"],
        NOT_SAMPLED: totals["blind"] - counted,
    }
    return {why: count for why, count in counts.items() if count > 0}


def _item_facets(study: Study, items: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    rows = study.population.items.values_list("pk", "model", "output__size", "output__tags")
    by_id = {pk: facts for pk, *facts in rows.iterator(chunk_size=5000)}
    models_, sizes, tags = zip(*(by_id[item] for item in items.tolist()), strict=True)
    facets = {"model": np.array(models_)}
    if all(sizes):
        small, large = np.quantile(sizes, [1 / 3, 2 / 3])
        bands = [f"1: to {small / 1000:.1f} kB", f"2: to {large / 1000:.1f} kB", "3: larger"]
        facets["output size"] = np.array(bands)[np.searchsorted([small, large], sizes)]
    values = defaultdict(set)
    for item_tags in filter(None, tags):
        for key, value in item_tags.items():
            values[key].add(value)
    for key in sorted(key for key in values if 1 < len(values[key]) <= MOST_GROUPS):
        facets[f"tag {key}"] = np.array([(item_tags or {}).get(key, "") for item_tags in tags])
    return facets


def _periods(times: Any) -> NDArray[Any]:
    """Days for a short study, weeks for a longer one, months for a very long one."""
    days = [date.fromisoformat(time[:10]) for time in times]
    span = max(days) - min(days)
    if span > timedelta(weeks=MOST_WEEKS):
        names = {day: f"{day:%Y-%m}" for day in set(days)}
    elif span > timedelta(weeks=2):
        names = {day: f"week of {day - timedelta(day.weekday())}" for day in set(days)}
    else:
        names = {day: str(day) for day in set(days)}
    return np.array([names[day] for day in days])


def votes_of(study: Study) -> list[Vote]:
    votes = study.population.votes.filter(audited=True, set_aside=False)
    fields = ("case_name", "model_a", "model_b", "rater__name", "rater__is_judge", "winner")
    return list(map(Vote._make, votes.values_list(*fields)))
