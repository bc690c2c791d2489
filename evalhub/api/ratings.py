"""A study's ratings and votes, and what the audit makes of them."""

from datetime import datetime
from typing import Any, Literal

from ninja import Field, Query, Router, Schema

from annotation.studies.withheld import VOTE_SUBJECT, Withheld, withheld_in
from evalhub.api.access import Request
from evalhub.api.paging import Page, Paging, page
from evalhub.api.schemas import Json, Name, PathId
from evalhub.api.visibility import Privacy, show
from evalhub.pages.studies import find
from scoring.judges.halves import veil
from scoring.ratings.models import Item, Rating, Vote

router = Router(tags=["ratings and agreement"])


class AnswerOut(Schema):
    id: int
    rater: str = Field(validation_alias="rater.name")
    rater_kind: Literal["human", "judge"] = Field(validation_alias="rater.kind")
    comment: str
    blind: bool
    set_aside: bool
    revision: int
    created_at: datetime


class RatingOut(AnswerOut):
    item: str = Field(validation_alias="item.name")
    case: str = Field(validation_alias="item.case_name")
    model: str = Field(validation_alias="item.model")
    output: int | None = Field(validation_alias="item.output_id")
    scores: dict[str, int | None] = Field(validation_alias="named_scores")
    reasons: dict[str, str] = Field(validation_alias="named_reasons")
    flagged: bool
    drawn: Literal["random", "picked", "gold"]


class VoteOut(AnswerOut):
    case: str = Field(validation_alias="case_name")
    model_a: str
    model_b: str
    winner: Literal["a", "b", "tie"]


class RatingsPage(Page[RatingOut]):
    covered: int = Field(description="Outputs whose ratings are left out, since they are covered.")


class VotesPage(Page[VoteOut]):
    covered: int = Field(description="Outputs whose votes are left out, since they are covered.")


@router.get("/studies/{id}/ratings", response=RatingsPage)
def list_ratings(
    request: Request,
    id: PathId,
    paging: Query[Paging],
    privacy: Query[Privacy],
    rater: Query[Name | None] = None,
    model: Query[Name | None] = None,
) -> Json:
    """The newest revision of each, oldest first."""
    names = [dimension.name for dimension in find(id).rubric.spec.dimensions]
    withheld = _withheld(request, id, privacy)
    ratings = Rating.objects.filter(item__population=id, current=True)
    if model:
        ratings = ratings.filter(item__model=model)
    if rater:
        ratings = ratings.filter(rater__name=rater)

    def present(ids: list[int]) -> list[Any]:
        found = Rating.objects.filter(pk__in=ids).select_related("rater", "item__output")
        hides = veil().hides
        rows: list[Any] = [
            r for r in found.order_by("pk") if not hides(r.rater.name, r.item.case_name)
        ]
        _shown(request, privacy, [rating.item for rating in rows])
        for rating in rows:
            rating.named_scores = dict(zip(names, rating.scores, strict=False))
            rating.named_reasons = dict(zip(names, rating.reasons, strict=False))
        return rows

    rows = ratings.values_list("pk", "item__output")
    ids = sorted(pk for pk, output in rows if output not in withheld.outputs)
    return page(request, paging, ids, present) | {"covered": withheld.covered}


@router.get("/studies/{id}/votes", response=VotesPage)
def list_votes(
    request: Request, id: PathId, paging: Query[Paging], privacy: Query[Privacy]
) -> Json:
    """The newest revision of each, oldest first."""
    population = find(id).population
    withheld = _withheld(request, id, privacy)

    def present(ids: list[int]) -> list[Vote]:
        found, hides = Vote.objects.filter(pk__in=ids).select_related("rater"), veil().hides
        rows = [v for v in found.order_by("pk") if not hides(v.rater.name, v.case_name)]
        named = population.items.filter(case_name__in={vote.case_name for vote in rows})
        sides = {(v.case_name, model) for v in rows for model in (v.model_a, v.model_b)}
        told = (i for i in named.select_related("output") if (i.case_name, i.model) in sides)
        _shown(request, privacy, [item for item in told if item.output_id not in withheld.outputs])
        return rows

    votes = population.votes.filter(current=True).values_list("pk", *VOTE_SUBJECT)
    ids = sorted(pk for pk, *subject in votes if not withheld.has_vote(*subject))
    return page(request, paging, ids, present) | {"covered": withheld.covered}


@router.get("/studies/{id}/agreement", response=Json)
def agreement(request: Request, id: PathId) -> Json:
    """The agreement audit, as `evalhub agreement --json` prints it."""
    from annotation.audit.loading import agreement_of

    return agreement_of(find(id))


@router.get("/studies/{id}/ranking", response=Json)
def rank(request: Request, id: PathId) -> Json:
    """Models ranked from votes, as `evalhub rank --json` prints it."""
    from annotation.audit.loading import votes_of
    from scoring.stats import ranking

    return ranking.as_json(ranking.rank(votes_of(find(id))))


def _withheld(request: Request, study: int, privacy: Privacy) -> Withheld:
    return withheld_in(study, request.auth.person.rater_id, include_private=privacy.asked(request))


def _shown(request: Request, privacy: Privacy, items: list[Item]) -> None:
    show(request, (item.output_id for item in items))
    privacy.log(request, (item.output.case_id for item in items if item.output))
