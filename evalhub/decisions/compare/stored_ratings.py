"""The ratings in a workspace that a comparison may use."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from annotation.audit.loading import counted_scores
from annotation.audit.reading import Mark, StudyRatings, kept, ratings_of
from annotation.audit.scores import NO_SCORE
from annotation.studies.models import Study
from evalhub.decisions.compare.results import NOT_FLAGGED, Rated, case_code
from evalhub.decisions.compare.rubric_scores import RubricScores, audit_verdicts, by_output
from scoring.hashing import digest
from scoring.ratings.models import Item, Rating, newest_item, read_definition
from scoring.runs.models import Output, Run
from scoring.stats.estimates import Floats, Ints, Mask


def _usable() -> QuerySet[Rating]:
    return Rating.objects.filter(audited=True, set_aside=False, item__gold=False)


def judges_of(study: Study) -> list[str]:
    """The one with the most ratings first."""
    return judges_in(ratings_of(study))


def judges_in(ratings: StudyRatings) -> list[str]:
    counts = np.bincount(ratings["rater"][_comparable(ratings) & ~ratings.by_people])
    ranked = sorted(
        (-counts[pk], ratings.raters[pk].name) for pk in np.flatnonzero(counts).tolist()
    )
    return [name for _, name in ranked]


def _comparable(ratings: StudyRatings) -> Mask:
    return ratings.usable & ~ratings.marked(Mark.GOLD)


def rated_studies(run: Run) -> list[Study]:
    """The studies in which some of the run's outputs have ratings, the newest first."""
    rated = _usable().filter(item__population=OuterRef("pk"), item__output__run=run)
    return list(_holding([run]).filter(Exists(rated), kind=Study.Kind.RATINGS))


def study_items(study: Study) -> QuerySet[Item]:
    return Item.objects.filter(population=study.pk, gold=False)


def rubric_scores(ratings: StudyRatings, judge: str | None, ids: Ints, *, of: str) -> RubricScores:
    """A row for each of the `ids`, which are `of` "item" or "output"."""
    place = np.full(max(ids.max(initial=0), ratings[of].max(initial=0)) + 1, -1)
    place[ids] = np.arange(len(ids))
    place = place[ratings[of]]

    def table(chosen: Mask) -> Floats:
        rows = np.flatnonzero(chosen & _comparable(ratings) & (place >= 0))
        scores = ratings["table"].take(rows, 0)
        return by_output(place[rows], np.where(scores == NO_SCORE, np.nan, scores), len(ids))

    people = table(ratings.by_people & ratings.marked(Mark.SAMPLED))
    judged = table(ratings.by(lambda r: r.is_judge and r.name == judge)) if judge else None
    spec = ratings.spec
    return RubricScores([each.name for each in spec.dimensions], spec.scale, people, judged)


def describe(ratings: StudyRatings, judge: str | None) -> Rated:
    """The judge's audit is this study's, or else the newest under the same rubric version."""
    study = ratings.study
    rubric, audits = study.rubric, _verdicts(ratings, judge) if judge else {}
    if judge and not audits:
        rated = _usable().filter(item__population=OuterRef("pk"))
        others = Study.objects.filter(
            Exists(rated.filter(rater__name=judge)),
            Exists(rated.filter(rater__is_judge=False)),
            population__rubric=rubric,
        )
        for each in others.exclude(pk=study.pk).order_by("-pk"):
            if audits := _verdicts(ratings_of(each), judge):
                break
    return Rated(str(rubric), digest(rubric.definition), judge or "", audits)


@kept
def _verdicts(ratings: StudyRatings, judge: str) -> dict[str, str]:
    return audit_verdicts(counted_scores(ratings, False), judge)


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
    # PostgreSQL would answer an `Exists` for every study at once, by reading all the ratings.
    each = {
        f"rated_{n}": Subquery(rated.filter(item__output__run=run).values("pk")[:1])
        for n, run in enumerate(runs)
    }
    studies = _holding(runs).annotate(**each)
    counts = {study: sum(bool(getattr(study, name)) for name in each) for study in studies}
    return max(filter(counts.get, counts), key=counts.__getitem__, default=None)


def _holding(runs: Sequence[Run]) -> QuerySet[Study]:
    """The studies with outputs of these runs, the newest first. Ruling one out is the slow part."""
    ids = _holding_ids(tuple((run.pk, run.written_at) for run in runs), newest_item())
    return Study.objects.filter(pk__in=ids).select_related("population__rubric").order_by("-pk")


@lru_cache(maxsize=64)
def _holding_ids(runs: tuple[tuple[int, object], ...], stamp: object) -> list[int]:
    items = Item.objects.filter(output__run__in=[pk for pk, _ in runs])
    return list(items.values_list("population", flat=True).distinct())


def newest_rated() -> Study | None:
    rated = _usable().filter(item__population=OuterRef("pk"))
    return Study.objects.filter(Exists(rated)).select_related("population__rubric").last()
