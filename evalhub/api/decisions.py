"""Comparing models, gating runs and pinning baselines. Statistics are imported late."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Annotated, Literal

from django.http import HttpResponseBase
from ninja import Field, Query, Router, Schema

from annotation.studies.models import Study
from evalhub.api.access import Request, actor, needs
from evalhub.api.models import Scope
from evalhub.api.paging import Page, Paging, page
from evalhub.api.runs import finished
from evalhub.api.schemas import Id, Input, Json, Name, PathId, answers_with
from evalhub.api.tokens import Refused
from evalhub.decisions.gate.models import GateResult, Pin
from evalhub.pages.responses import download
from evalhub.pages.studies import find
from scoring.runs.models import Run

router = Router(tags=["decisions"])
MAX_COMPARED = 20


class Compared(Schema):
    runs: Annotated[list[Id], Field(min_length=1, max_length=MAX_COMPARED)]


class Gating(Input):
    baseline: Id | Name | None = Field(
        None,
        description="A run's id, a pinned name, an alias or a snapshot. Default: the policy's.",
    )


AS_USUAL = Gating(baseline=None)


class GateOut(Schema):
    id: int
    run: int = Field(validation_alias="run_id")
    verdict: Literal["pass", "fail", "inconclusive"]
    reasons: list[str]
    baseline: str
    findings: list[Json] = Field(description="Every rule's outcome, the unmeasured ones too.")
    by: str
    created_at: datetime


class NewPin(Input):
    name: Name
    run: Id


class PinOut(Schema):
    name: str
    run: int = Field(validation_alias="run_id")
    by: str
    created_at: datetime


@router.get("/studies/{id}/comparison", response=Json)
def compare_study(request: Request, id: PathId, judge: Query[Name | None] = None) -> Json:
    """As `evalhub compare --json` prints it. With a judge, its scores corrected by people's."""
    return _comparison(request, [], find(id), judge)


@router.get("/comparison", response=Json)
def compare_runs(request: Request, compared: Query[Compared]) -> Json:
    """Checks, scorecard lines and budgets. Rubric scores belong to a study: compare that."""
    return _comparison(request, [finished(pk) for pk in dict.fromkeys(compared.runs)], None, None)


@router.post("/runs/{id}/gate", response={201: GateOut}, auth=needs(Scope.RELEASE))
def gate(request: Request, id: PathId, terms: Gating = AS_USUAL) -> GateResult:
    """Gate the run by the server's evalhub.toml, on record. Any verdict is a 201."""
    from evalhub.decisions.gate.running import gate_run

    baseline = _scored(terms.baseline) if isinstance(terms.baseline, int) else terms.baseline
    return _shown(request, [gate_run(_scored(id), baseline=baseline, by=actor(request))])[0]


@router.get("/runs/{id}/gate", response=Page[GateOut])
def list_gate_results(request: Request, id: PathId, paging: Query[Paging]) -> Json:
    """Newest first."""
    return page(
        request, paging, finished(id).gate_results.order_by("-pk"), partial(_shown, request)
    )


@router.get("/runs/{id}/baseline", openapi_extra=answers_with("application/json"))
def export_baseline(request: Request, id: PathId) -> HttpResponseBase:
    """The file that `evalhub gate --baseline` takes. It holds no private prompt."""
    from evalhub.decisions.gate import running

    run = _scored(id)
    if why := running.why_covered(run, request.auth.person.rater_id):
        raise Refused(403, why)
    return download(running.export_baseline(run, by=actor(request)), "baseline", "json")


@router.get("/baselines", response=Page[PinOut])
def list_baselines(request: Request, paging: Query[Paging], history: bool = False) -> Json:
    """Newest first. With `history`, what each name meant before too."""
    from evalhub.decisions.gate import baselines

    return page(request, paging, baselines.history() if history else baselines.current_pins())


@router.post("/baselines", response=PinOut, auth=needs(Scope.RELEASE))
def pin_baseline(request: Request, new: NewPin) -> Pin:
    from evalhub.decisions.gate import baselines

    return baselines.pin(finished(new.run), new.name, by=actor(request))


def _shown(request: Request, results: Iterable[GateResult]) -> list[GateResult]:
    from evalhub.decisions.gate.covering import shown_to

    return shown_to(request.auth.person.rater_id, results)


def _scored(pk: int) -> Run:
    from evalhub.decisions.gate.running import why_unscored

    if why := why_unscored(run := finished(pk)):
        raise Refused(409, why)
    return run


def _comparison(request: Request, runs: list[Run], study: Study | None, judge: str | None) -> Json:
    from evalhub.decisions.compare.as_json import without_cases
    from evalhub.decisions.compare.kept import comparison_of
    from evalhub.decisions.gate.policy import load_policy

    kept = comparison_of(runs, study, judge, load_policy())
    return without_cases(kept.json, kept.covered_cases(request.auth.person.rater_id))
