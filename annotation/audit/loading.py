"""Reading a study's scores and votes for the statistics."""

import json
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from annotation.audit.findings import Findings, as_json, examine
from annotation.audit.scores import (
    EXAMPLES,
    NO_SCORE,
    NOT_BLIND,
    NOT_SAMPLED,
    SET_ASIDE,
    TUNED_ON,
    Scores,
    codes,
    people_first,
)
from annotation.studies.models import FIRST_TURN, Study
from annotation.studies.slots import in_random_sample
from scoring.judges.errors import count_errors
from scoring.judges.halves import example_copies, is_working, tuned_raters
from scoring.judges.models import Judging
from scoring.ratings import models
from scoring.stats.ranking import Vote
from scoring.stats.ratings import Rater

MOST_GROUPS = 24  # A tag with more values is an identifier, not a way to group.
MOST_WEEKS = 16
KEPT = 8  # Results that each process keeps.


def scores_of(study: Study, *, facets: bool = False, times: bool = False) -> Scores:
    """What figures may rest on: so of a judge with an edited prompt, the held-out half alone."""
    scores = _counted(study, stamp_of(study), facets, times)
    return replace(scores, errors=count_errors(study.pk), tuning_notes=tuning_notes(study))


def findings_of(study: Study) -> Findings:
    return replace(_examined(study, stamp_of(study)), scores=scores_of(study))


def agreement_of(study: Study) -> dict[str, Any]:
    """As `evalhub agreement --json` prints it."""
    return _as_json(study, stamp_of(study), repr(count_errors(study.pk)))


def stamp_of(study: Study) -> tuple[Any, ...]:
    """Changes whenever the counted ratings can, so what is kept under it is never stale."""
    return (
        models.Rating.objects.aggregate(Max("pk"))["pk__max"],  # Ratings are only ever added.
        *Study.objects.filter(pk=study.pk).values_list("created_at", "waves", "population__rubric"),
        tuple(study.set_asides.order_by("pk").values_list("restored_at")),
        study.slots.filter(turn=FIRST_TURN).count(),
        tuple(tuned_raters().filter(setup__judgings__population=study.pk).distinct()),
    )


@lru_cache(maxsize=KEPT)
def _as_json(study: Study, stamp: tuple[Any, ...], errors: str) -> dict[str, Any]:
    return as_json(examine(scores_of(study, facets=True), pairs=True))


@lru_cache(maxsize=KEPT)
def _examined(study: Study, stamp: tuple[Any, ...]) -> Findings:
    return examine(_counted(study, stamp, False, False))


@lru_cache(maxsize=KEPT)
def _counted(study: Study, stamp: tuple[Any, ...], facets: bool, times: bool) -> Scores:
    ratings = models.Rating.objects.filter(item__population=study.pk)
    counted, barred = _blind(ratings).filter(in_random_sample(study)), {}
    remaining = _blind(ratings)
    for why, rule in _bars(study).items():
        barred[why] = remaining.filter(rule).count()
        counted, remaining = counted.exclude(rule), remaining.exclude(rule)
    scores = _read(study, counted, facets=facets, times=times)
    return replace(scores, left_out=_left_out(ratings, len(scores.item), barred))


def halves_of(study: Study) -> tuple[Scores, Scores]:
    """The working half and the held-out half of what people rated, with every judge's scores."""
    ratings = _blind(models.Rating.objects.filter(item__population=study.pk))
    people = ratings.filter(in_random_sample(study), rater__is_judge=False)
    if examples := _bars(study).get(EXAMPLES):
        people = people.exclude(examples)
    judges = ratings.filter(rater__setup__isnull=False, item__in=people.values("item"))
    scores = _read(study, people, judges)
    working = np.isin(scores.item, working_items(study))
    return scores.where(working), scores.where(~working)


def working_items(study: Study) -> list[int]:
    rated = models.Rating.objects.filter(item=OuterRef("pk"), rater__is_judge=False)
    rows = list(study.population.items.filter(Exists(rated)).values_list("pk", "case_name"))
    working = set(filter(is_working, {case for _, case in rows}))
    return [pk for pk, case in rows if case in working]


def tuning_notes(study: Study) -> list[str]:
    measured = Judging.objects.filter(population=study.pk, setup__rater__in=tuned_raters())
    measured = measured.exclude(scope__in=(Judging.Scope.WORKING, Judging.Scope.CHECKUP))
    informed = dict(measured.values_list("setup__rater__name", "setup__prompt__informed"))
    notes = [
        f"“{name}” has an edited prompt, so its figures come from the held-out half alone."
        + " It was written after held-out disputes had been shown, which may flatter it." * late
        for name, late in sorted(informed.items())
    ]
    if len(informed) > 1:
        notes.append(f"{len(informed)} edits were measured on that half: the best may be lucky.")
    return notes


def _blind(ratings: QuerySet[models.Rating]) -> QuerySet[models.Rating]:
    return ratings.filter(audited=True, set_aside=False)


def _bars(study: Study) -> dict[str, Q]:
    """Ratings that would flatter their rater, by why. Most studies have none."""
    bars = {}
    if examples := example_copies(study.rubric.spec):
        bars[EXAMPLES] = Q(item__in=study.population.items.filter(output__in=examples))
    if tuned := list(tuned_raters().filter(setup__judgings__population=study.pk).distinct()):
        bars[TUNED_ON] = Q(rater__in=tuned, drawn=models.Drawn.PICKED)
    return bars


def _read(
    study: Study, *parts: QuerySet[models.Rating], facets: bool = False, times: bool = False
) -> Scores:
    spec = study.rubric.spec
    fields: list[Any] = ["item_id", "item__case_name", "rater_id", Cast("scores", TextField())]
    fields += [Cast("created_at", TextField())] * (facets or times)
    rows = list(chain.from_iterable(part.values_list(*fields) for part in parts))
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
        snapshots={rater.name: rater.snapshot for rater in known if rater.snapshot},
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


def _left_out(ratings: Any, counted: int, barred: dict[str, int]) -> dict[str, int]:
    totals = ratings.aggregate(
        aside=Count("pk", filter=Q(current=True, set_aside=True)),
        kept=Count("pk", filter=Q(current=True, set_aside=False)),
        blind=Count("pk", filter=Q(audited=True, set_aside=False)),
    )
    counts = {
        SET_ASIDE: totals["aside"],
        NOT_BLIND: totals["kept"] - totals["blind"],
        NOT_SAMPLED: totals["blind"] - counted - sum(barred.values()),
        **barred,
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


def votes_of(study: Study, *, tuned_on: bool = False) -> list[Vote]:
    """Only with `tuned_on` do they include an edited prompt's votes on the working half."""
    votes = study.population.votes.filter(audited=True, set_aside=False)
    fields = ("case_name", "model_a", "model_b", "rater__name", "rater__is_judge", "winner")
    tuned = set() if tuned_on else set(tuned_raters().values_list("name", flat=True))
    every = map(Vote._make, votes.values_list(*fields))
    return [vote for vote in every if not (vote.rater in tuned and is_working(str(vote.case)))]
