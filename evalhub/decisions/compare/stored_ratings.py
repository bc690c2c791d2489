"""The ratings in a workspace that a comparison may use."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

import numpy as np
from django.db.models import Count, Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.audit.loading import KEPT, findings_of, stamp_of
from annotation.audit.scores import codes
from annotation.studies.models import Study
from annotation.studies.slots import in_random_sample
from evalhub.decisions.compare.results import NOT_FLAGGED, Rated, case_code
from evalhub.decisions.compare.rubric_scores import RubricScores, audit_verdicts, by_output
from scoring.hashing import digest
from scoring.ratings.models import Item, Rating, read_definition
from scoring.runs.models import Output, Run
from scoring.stats.estimates import Floats, Ints


def _usable() -> QuerySet[Rating]:
    return Rating.objects.filter(audited=True, set_aside=False, item__gold=False)


def judges_of(study: Study) -> list[str]:
    """The one with the most ratings first."""
    return list(_judges(study, stamp_of(study)))


@lru_cache(maxsize=KEPT)
def _judges(study: Study, stamp: tuple[Any, ...]) -> list[str]:
    ratings = _usable().filter(item__population=study.pk, rater__is_judge=True)
    counts = ratings.values_list("rater__name").annotate(count=Count("pk"))
    return [name for name, _ in counts.order_by("-count", "rater__name")]


def rated_studies(run: Run) -> list[Study]:
    """The studies in which some of the run's outputs have ratings, the newest first."""
    rated = _usable().filter(item__population=OuterRef("pk"), item__output__run=run)
    studies = Study.objects.filter(Exists(rated), kind=Study.Kind.RATINGS)
    return list(studies.select_related("population__rubric").order_by("-pk"))


def study_items(study: Study) -> QuerySet[Item]:
    return Item.objects.filter(population=study.pk, gold=False)


def rubric_scores(study: Study, judge: str | None, ids: Ints, *, of: str) -> RubricScores:
    """A row for each of the rising `ids`, which are `of` "item" or "item__output"."""
    spec = study.rubric.spec
    ratings, width = _usable().filter(item__population=study.pk), len(spec.dimensions)

    def table(chosen: QuerySet[Rating]) -> Floats:
        rows = list(chosen.values_list(of, Cast("scores", TextField())))
        owners, texts = zip(*rows, strict=True) if rows else ((), ())
        # Few lists of scores differ, so each is parsed once.
        lists = [(json.loads(text) + [None] * width)[:width] for text in dict.fromkeys(texts)]
        scores = np.array(lists, dtype=float).reshape(-1, width)[codes(texts)]
        owner = np.array([pk or 0 for pk in owners], dtype=np.int64)
        wanted = np.isin(owner, ids)
        return by_output(np.searchsorted(ids, owner[wanted]), scores[wanted], len(ids))

    people = table(ratings.filter(in_random_sample(study), rater__is_judge=False))
    judged = table(ratings.filter(rater__name=judge, rater__is_judge=True)) if judge else None
    return RubricScores([each.name for each in spec.dimensions], spec.scale, people, judged)


def describe(study: Study, judge: str | None) -> Rated:
    """The judge's audit is this study's, or else the newest under the same rubric version."""
    rubric, audits = study.rubric, dict[str, str]()
    if judge:
        ratings = _usable().filter(item__population=OuterRef("pk"))
        others = Study.objects.filter(
            Exists(ratings.filter(rater__name=judge)),
            Exists(ratings.filter(rater__is_judge=False)),
            population__rubric=rubric,
        )
        for each in sorted(others, key=lambda each: (each.pk != study.pk, -each.pk)):
            if audits := audit_verdicts(findings_of(each), judge):
                break
    return Rated(str(rubric), digest(rubric.definition), judge or "", audits)


def lowest_reviews(outputs: QuerySet[Output]) -> dict[int, dict[str, float]]:
    """By case, people's mean for its worst output. One case is no estimate, so picks count too."""
    ratings = Rating.objects.filter(
        item__output__in=outputs, current=True, set_aside=False, rater__is_judge=False
    )
    fields = ("item__output", "item__output__case__hash", "item__population__rubric__definition")
    given = defaultdict(list)
    for output, case, rubric, scores, flagged in ratings.values_list(*fields, "scores", "flagged"):
        for name, score in [*_named(rubric, scores), (NOT_FLAGGED, not flagged)]:
            given[case_code(case), name, output].append(score)
    lowest: dict[int, dict[str, float]] = defaultdict(dict)
    for (code, name, _), scores in given.items():
        lowest[code][name] = min(fmean(scores), lowest[code].get(name, np.inf))
    return dict(lowest)


def _named(definition: str, scores: Sequence[int | None]) -> Iterable[tuple[str, int]]:
    pairs = zip(read_definition(definition).dimensions, scores, strict=False)
    return [(dimension.name, score) for dimension, score in pairs if score is not None]


def best_study(runs: Sequence[Run]) -> Study | None:
    """Of the studies that rated the most of these runs, the newest."""
    rated = _usable().filter(item__population=OuterRef("pk"))
    each = {f"rated_{n}": Exists(rated.filter(item__output__run=r)) for n, r in enumerate(runs)}
    studies = Study.objects.annotate(**each).select_related("population__rubric").order_by("-pk")
    counts = {study: sum(getattr(study, name) for name in each) for study in studies}
    return max(filter(counts.get, counts), key=counts.__getitem__, default=None)


def newest_rated() -> Study | None:
    rated = _usable().filter(item__population=OuterRef("pk"))
    return Study.objects.filter(Exists(rated)).select_related("population__rubric").last()
