"""Having a judge rate a study's outputs."""

from datetime import datetime
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from evalhub.api.access import Request, actor, needs
from evalhub.api.jobs import JobOut
from evalhub.api.models import Scope
from evalhub.api.paging import Page, Paging, page
from evalhub.api.schemas import Count, Dollars, Forecast, Input, Json, Name, PathId
from evalhub.pages.studies import find
from scoring.judges.models import Judging

router = Router(tags=["judges"], auth=needs(Scope.RUN))


class NewJudging(Input):
    judge: Name = Field(description="Its name in evalhub.toml.")
    scope: Literal["all", "sample", "working", "held_out", "checkup"] = "all"
    version: Count | None = Field(None, description="Of the judge's prompt.")
    spending_cap: Dollars | None = None


class JudgingOut(Schema):
    id: int
    study: int = Field(validation_alias="population_id")
    rater: str = Field(validation_alias="setup.rater.name", description="As its ratings name it.")
    scope: str
    answered: int
    errors: int
    job: JobOut | None
    started_by: str
    started_at: datetime


@router.post("/studies/{id}/judgings", response={202: JudgingOut})
def start_judging(request: Request, id: PathId, new: NewJudging) -> Judging:
    """Asking again carries on with what is left. To stop it, cancel its job."""
    from annotation.audit import judging

    return judging.start(_order(id, new), max_cost_usd=new.spending_cap, by=actor(request))


@router.post("/studies/{id}/judgings/estimate", response=Forecast)
def estimate_judging(request: Request, id: PathId, new: NewJudging) -> Any:
    """What it would cost. It makes no call."""
    return _order(id, new).forecast


@router.get("/studies/{id}/judgings", response=Page[JudgingOut], auth=needs(Scope.READ))
def list_judgings(request: Request, id: PathId, paging: Query[Paging]) -> Json:
    judgings = Judging.objects.filter(population=find(id).pk).order_by("pk")
    return page(request, paging, judgings.select_related("setup__rater", "job"))


@router.get("/judgings/{id}", response=JudgingOut, auth=needs(Scope.READ, Scope.RUN))
def get_judging(request: Request, id: PathId) -> Judging:
    return get_object_or_404(Judging, pk=id)


def _order(study: int, new: NewJudging) -> Any:
    from annotation.audit import judging

    return judging.plan(find(study), new.judge, scope=Judging.Scope(new.scope), version=new.version)
