"""A study's ratings and votes, and what the audit makes of them."""

from datetime import datetime
from typing import Any, Literal

from django.db.models import Q, QuerySet
from ninja import Field, Query, Router, Schema

from evalhub.api.access import Request
from evalhub.api.paging import Page, Paging, page
from evalhub.api.schemas import Json, Name, PathId
from evalhub.api.visibility import Privacy, covered, show
from evalhub.pages.studies import find
from scoring.evalsets.cases import private_cases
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
    withheld, hidden = _withheld(request, id, privacy)
    ratings = Rating.objects.filter(item__population=id, current=True).exclude(item__in=withheld)
    if model:
        ratings = ratings.filter(item__model=model)
    if rater:
        ratings = ratings.filter(rater__name=rater)

    def present(ids: Any) -> list[Any]:
        # Apart, so that the rows before the page are passed over without any joins.
        found = Rating.objects.filter(pk__in=list(ids))
        found, hides = found.select_related("rater", "item__output").order_by("pk"), veil().hides
        rows: list[Any] = [r for r in found if not hides(r.rater.name, r.item.case_name)]
        _shown(request, privacy, [rating.item for rating in rows])
        for rating in rows:
            rating.named_scores = dict(zip(names, rating.scores, strict=False))
            rating.named_reasons = dict(zip(names, rating.reasons, strict=False))
        return rows

    ids = ratings.order_by("pk").values_list("pk", flat=True)
    # Finding what is covered is the slow part, so one query gives both the count and the page.
    return page(request, paging, list(ids) if hidden else ids, present) | {"covered": hidden}


@router.get("/studies/{id}/votes", response=VotesPage)
def list_votes(
    request: Request, id: PathId, paging: Query[Paging], privacy: Query[Privacy]
) -> Json:
    """The newest revision of each, oldest first."""
    population = find(id).population
    withheld, hidden = _withheld(request, id, privacy)
    unlinked = Q(item_a=None) | Q(item_b=None)  # An imported vote may name only its case.
    votes = Vote.objects.filter(population=id, current=True).exclude(
        Q(item_a__in=withheld)
        | Q(item_b__in=withheld)
        | unlinked & Q(case_name__in=withheld.values("case_name"))
    )

    def present(rows: Any) -> list[Vote]:
        hides = veil().hides
        rows = [v for v in rows.select_related("rater") if not hides(v.rater.name, v.case_name)]
        named = population.items.filter(case_name__in={vote.case_name for vote in rows})
        sides = {(v.case_name, model) for v in rows for model in (v.model_a, v.model_b)}
        found = named.exclude(pk__in=withheld).select_related("output")
        _shown(request, privacy, [item for item in found if (item.case_name, item.model) in sides])
        return rows

    return page(request, paging, votes.order_by("pk"), present) | {"covered": hidden}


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


def _withheld(request: Request, study: int, privacy: Privacy) -> tuple[QuerySet[Item], int]:
    """The items that the request may not see, and how many outputs are covered."""
    hidden = covered(request).filter(items__population=study)
    count = hidden.count()
    withheld = Item.objects.filter(output__in=hidden) if count else Item.objects.none()
    if not privacy.asked(request) and private_cases().exists():
        withheld |= Item.objects.filter(output__case__in=private_cases())
    return withheld.filter(population=study), count


def _shown(request: Request, privacy: Privacy, items: list[Item]) -> None:
    show(request, (item.output_id for item in items))
    privacy.log(request, (item.output.case_id for item in items if item.output))
