"""A study's scores and votes, as the statistics take them."""

from dataclasses import replace
from typing import Any

import numpy as np

from annotation.audit.facets import facets_of
from annotation.audit.findings import Findings, as_json, examine
from annotation.audit.reading import Mark, StudyRatings, kept, ratings_of
from annotation.audit.scores import (
    EXAMPLES,
    NOT_BLIND,
    NOT_SAMPLED,
    SET_ASIDE,
    TUNED_ON,
    Scores,
    people_first,
)
from annotation.studies.models import Study
from scoring.judges.errors import count_errors
from scoring.judges.halves import is_working, tuned_raters
from scoring.judges.models import Judging
from scoring.stats.estimates import Mask
from scoring.stats.ranking import Vote
from scoring.stats.ratings import Rater


def scores_of(study: Study, *, facets: bool = False, times: bool = False) -> Scores:
    """What figures may rest on: so of a judge with an edited prompt, the held-out half alone."""
    return _noted(ratings_of(study, details=facets or times), facets)


def findings_of(study: Study) -> Findings:
    ratings = ratings_of(study)
    return replace(_examined(ratings), scores=_noted(ratings, False))


def agreement_of(study: Study) -> dict[str, Any]:
    """As `evalhub agreement --json` prints it."""
    return _as_json(ratings_of(study, details=True), repr(count_errors(study.pk)))


@kept
def _as_json(ratings: StudyRatings, errors: str) -> dict[str, Any]:
    return as_json(examine(_noted(ratings, True), pairs=True))


@kept
def _examined(ratings: StudyRatings) -> Findings:
    return examine(counted_scores(ratings, False))


def _noted(ratings: StudyRatings, facets: bool) -> Scores:
    """With what can change while the ratings don't."""
    study, scores = ratings.study, counted_scores(ratings, facets)
    return replace(scores, errors=count_errors(study.pk), tuning_notes=tuning_notes(study))


@kept
def counted_scores(ratings: StudyRatings, facets: bool) -> Scores:
    current, aside = ratings.marked(Mark.CURRENT), ratings.marked(Mark.SET_ASIDE)
    counted = ratings.usable
    left_out = {
        SET_ASIDE: (current & aside).sum(),
        NOT_BLIND: (current & ~aside).sum() - counted.sum(),
    }
    for why, barred in {
        EXAMPLES: ratings.marked(Mark.EXAMPLE),
        TUNED_ON: ratings.marked(Mark.TUNED_ON),
        NOT_SAMPLED: ~ratings.marked(Mark.SAMPLED),
    }.items():
        left_out[why], counted = (counted & barred).sum(), counted & ~barred
    return replace(
        _scores(ratings, counted),
        left_out={why: int(count) for why, count in left_out.items() if count > 0},
        facets=facets_of(ratings, counted) if facets else {},
        times=ratings["time"][counted] if "time" in ratings.columns else None,
    )


def halves_of(ratings: StudyRatings) -> tuple[Scores, Scores]:
    """The working half and the held-out half of what people rated, with every judge's scores."""
    sampled = ratings.marked(Mark.SAMPLED) & ~ratings.marked(Mark.EXAMPLE)
    people = ratings.usable & ratings.by_people & sampled
    judges = ratings.usable & ratings.by(lambda rater: hasattr(rater, "setup"))
    both = people | judges & np.isin(ratings["item"], ratings["item"][people])
    return _scores(ratings, both & ratings.working), _scores(ratings, both & ~ratings.working)


def working_items(study: Study) -> set[int]:
    """Those of the working half that a person has rated."""
    ratings = ratings_of(study)
    return set(ratings["item"][ratings.by_people & ratings.working].tolist())


def _scores(ratings: StudyRatings, chosen: Mask) -> Scores:
    rows, spec = np.flatnonzero(chosen), ratings.spec
    ids = np.flatnonzero(np.bincount(ratings["rater"][rows]))
    known = [ratings.raters[pk] for pk in ids.tolist()]
    named = [Rater(rater.name, rater.is_judge) for rater in known]
    raters = people_first(named)
    number = np.zeros(ids.max(initial=0) + 1, np.int64)
    number[ids] = list(map(raters.index, named))
    return Scores(
        dimensions=[dimension.name for dimension in spec.dimensions],
        scale=spec.scale,
        raters=raters,
        item=ratings["item"][rows],
        case=ratings["case"][rows],
        rater=number[ratings["rater"][rows]],
        table=np.asfortranarray(ratings["table"].take(rows, 0)),  # It is read by the column.
        weights=spec.weights,
        threshold=spec.threshold,
        snapshots={rater.name: rater.snapshot for rater in known if rater.snapshot},
    )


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


def votes_of(study: Study, *, tuned_on: bool = False) -> list[Vote]:
    """Only with `tuned_on` do they include an edited prompt's votes on the working half."""
    votes = study.population.votes.filter(audited=True, set_aside=False)
    fields = ("case_name", "model_a", "model_b", "rater__name", "rater__is_judge", "winner")
    tuned = set() if tuned_on else set(tuned_raters().values_list("name", flat=True))
    every = map(Vote._make, votes.values_list(*fields))
    return [vote for vote in every if not (vote.rater in tuned and is_working(str(vote.case)))]
