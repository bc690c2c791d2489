"""Reading a study's scores and votes for the statistics. Nothing is cached, so nothing is stale."""

import json
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q, TextField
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
        case=codes(cases if all(cases) else map(lambda case, item: case or item, cases, items)),
        rater=np.fromiter(map(numbers.__getitem__, rater_ids), np.int64),
        table=patterns.reshape(-1, width)[codes(texts)],
        weights=spec.weights,
        threshold=spec.threshold,
        left_out=_left_out(ratings, len(rows)),
    )
    if not (clock and rows):
        return scores
    # As UTC text, which sorts by time, and loads several times faster than datetimes.
    moments = np.array(clock[0])
    scores = replace(scores, times=moments)
    if facets:
        return replace(
            scores, facets={**_item_facets(study, scores.item), "time": _periods(moments)}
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
    rated = models.Rating.objects.filter(item=OuterRef("pk"))
    rows = study.population.items.filter(Exists(rated)).order_by("pk")
    fields = rows.values_list("pk", "model", "output__size", Cast("output__tags", TextField()))
    ids, names, sizes, texts = zip(*fields, strict=True)
    place = np.searchsorted(ids, items)
    facets = {"model": np.array(names)[place]}
    if all(sizes):
        size = np.array(sizes)[place]
        small, large = np.quantile(size, [1 / 3, 2 / 3])
        bands = [f"1: to {small / 1000:.1f} kB", f"2: to {large / 1000:.1f} kB", "3: larger"]
        facets["output size"] = np.array(bands)[np.searchsorted([small, large], size)]
    tag_sets = [json.loads(text or "{}") for text in dict.fromkeys(texts)]
    tag_set = codes(texts)[place]
    for key in sorted({key for tags in tag_sets for key in tags}):
        values = [tags.get(key, "") for tags in tag_sets]
        if 1 < len(set(values) - {""}) <= MOST_GROUPS:
            facets[f"tag {key}"] = np.array(values)[tag_set]
    return facets


def _periods(times: NDArray[Any]) -> NDArray[Any]:
    """Days for a short study, weeks for a longer one, months for a very long one."""
    texts, place = np.unique(times.astype("U10"), return_inverse=True)
    days = [date.fromisoformat(text) for text in texts]
    if days[-1] - days[0] > timedelta(weeks=MOST_WEEKS):
        names = [f"{day:%Y-%m}" for day in days]
    elif days[-1] - days[0] > timedelta(weeks=2):
        names = [f"week of {day - timedelta(day.weekday())}" for day in days]
    else:
        names = [str(day) for day in days]
    return np.array(names)[place]


def votes_of(study: Study) -> list[Vote]:
    votes = study.population.votes.filter(audited=True, set_aside=False)
    fields = ("case_name", "model_a", "model_b", "rater__name", "rater__is_judge", "winner")
    return list(map(Vote._make, votes.values_list(*fields)))
