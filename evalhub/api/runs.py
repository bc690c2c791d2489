"""Starting and following runs."""

from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from annotation.studies.from_runs import into_study
from evalhub.api.access import Request, actor, needs
from evalhub.api.models import Scope
from evalhub.api.paging import Page, Paging, page
from evalhub.api.schemas import Dollars, Forecast, Input, Json, Name, PathId, Range, Reference
from scoring.runs import launching, plans
from scoring.runs.models import Run
from scoring.runs.scoring import unscored

router = Router(tags=["runs"], auth=needs(Scope.RUN))


class RunOut(Schema):
    id: int
    model: str
    alias: str
    source: str
    set: str | None
    template: str
    parameters: Json
    state: Literal["queued", "running", "done", "stopped", "cancelled"] = Field(
        "done", validation_alias="launch.state"
    )
    progress: float = Field(1, validation_alias="launch.job.progress")
    error: str = Field("", validation_alias="launch.job.error", description="Why it stopped.")
    outputs: int = Field(validation_alias="size")
    errors: int = Field(description="Calls that ended in an error, and so gave no output.")
    written_at: datetime

    @staticmethod
    def resolve_set(run: Run) -> str | None:
        return str(run.set_version) if run.set_version else None


class Line(Schema):
    passed: int = Field(validation_alias="passed.hits")
    measured: int = Field(validation_alias="passed.n")
    not_measured: int
    rate: float | None = Field(validation_alias="passed.share.value")
    interval: Range | None = Field(validation_alias="passed.share.interval")


class Scorecards(Schema):
    unscored: int = Field(description="Outputs that background work has yet to reach.")
    lines: dict[str, Line]


class NewRun(Input):
    set: Reference
    model: Name = Field(description="An alias in evalhub.toml.")
    template: Name | None = None
    samples: int = Field(1, ge=1, le=plans.MAX_SAMPLES)
    fresh: bool = Field(False, description="Make real calls, whatever the cache holds.")
    batch: bool = Field(False, description="Use the provider's batch API.")
    spending_cap: Dollars | None = None
    study: Name | None = Field(None, description="Opened on the outputs, or extended by them.")

    def plan(self) -> plans.Plan:
        terms = self.model_dump(exclude={"set", "model", "study"})
        return plans.plan(self.set, self.model, **terms)


class Resumption(Input):
    spending_cap: Dollars | None = None


AS_BEFORE = Resumption()


@router.get("/runs", response=Page[RunOut], auth=needs(Scope.READ))
def list_runs(request: Request, paging: Query[Paging], model: Query[Name | None] = None) -> Json:
    """Oldest first. `model` is a snapshot."""
    return page(request, paging, _runs().filter(model=model) if model else _runs())


@router.post("/runs", response={202: RunOut})
def start_run(request: Request, new: NewRun) -> Run:
    """Asking again for the same run makes only the calls that it lacks."""
    return _find(launching.start(new.plan(), by=actor(request), **into_study(new.study)).pk)


@router.post("/runs/estimate", response=Forecast)
def estimate_run(request: Request, new: NewRun) -> Any:
    """What the run would cost, beyond what the cache holds. It makes no call."""
    return plans.estimate(new.plan()).estimate


@router.get("/runs/{int:id}", response=RunOut, auth=needs(Scope.READ, Scope.RUN))
def get_run(request: Request, id: PathId) -> Run:
    return _find(id)


@router.get("/runs/{id}/scorecards", response=Scorecards, auth=needs(Scope.READ))
def get_scorecards(request: Request, id: PathId) -> Json:
    """Each scorecard line's pass rate, with its 95% interval."""
    from scoring.runs.results import rates_of

    rates, _ = rates_of(finished(id))
    return {"unscored": unscored().filter(run=id).count(), "lines": {r.key: r for r in rates}}


@router.post("/runs/{id}/cancel", response=RunOut)
def cancel_run(request: Request, id: PathId) -> Run:
    launching.cancel(_find(id))
    return _find(id)


@router.post("/runs/{id}/resume", response={202: RunOut})
def resume_run(request: Request, id: PathId, terms: Resumption = AS_BEFORE) -> Run:
    """Make the calls that it lacks, those that ended in an error too."""
    launching.resume(_find(id), by=actor(request), spending_cap=terms.spending_cap)
    return _find(id)


def finished(pk: int) -> Run:
    return get_object_or_404(_runs().filter(ready=True), pk=pk)


def _runs() -> QuerySet[Run]:
    return Run.objects.listed().order_by("pk")


def _find(pk: int) -> Run:
    return get_object_or_404(_runs(), pk=pk)
