"""For applications: aliases, routes and events. For releases: rollouts, alerts and metrics."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Query, Router, Schema
from pydantic import BaseModel, ConfigDict

from evalhub.api.access import Request, actor, needs
from evalhub.api.models import Scope
from evalhub.api.paging import MAX_ID, Page, Paging, page
from evalhub.decisions.alerts import metrics, raising
from evalhub.decisions.alerts.models import Alert
from evalhub.decisions.rollouts import aliases, events, report, steering
from evalhub.decisions.rollouts.events import MOST_EVENTS, Name, Report
from evalhub.decisions.rollouts.models import Rollout
from evalhub.decisions.routing import rules
from evalhub.workspace import home
from scoring.providers import load_config
from scoring.runs.models import Run

router = Router(tags=["rollouts"])
APP, RELEASE = needs(Scope.APP), needs(Scope.RELEASE)
Id = Annotated[int, Path(ge=1, le=MAX_ID)]
Json = dict[str, Any]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Who(Body):
    alias: Name
    user: Name


class ToRoute(Body):
    user: Name
    complexity: float | None = Field(None, ge=0, le=1)
    reasoning: bool | None = None
    context_tokens: int | None = Field(None, ge=0)


class Routed(Schema):
    rule: int | None = Field(description="From 1; null where the default decided.")
    choice: aliases.Choice | None = Field(description="Null: hand the request to a person.")
    fallback: aliases.Choice | None = Field(description="If that call fails. Null: a person.")


class EventBatch(Body):
    events: list[Report] = Field(max_length=MOST_EVENTS)


class NewRollout(Body):
    alias: Name
    run: int = Field(ge=1, le=MAX_ID)
    steps: list[float] = list(steering.Plan.steps)
    step_users: int = steering.Plan.step_users
    step_hours: float = steering.Plan.step_hours
    guardrails: list[str] = Field([], description="Such as success=-0.02 or latency_ms=+20%.")
    automatic: bool = True
    override: str = Field("", description="Why to start without a passed gate.")


class Steering(Body):
    action: Literal["advance", "ship", "roll_back"]
    why: str = Field("", description="Needed to ship before every guardrail holds.")


class AliasMove(Body):
    alias: Name
    to: Name | None = Field(None, description="A model of evalhub.toml. Null: undo the last move.")
    why: str


class AlertOut(Schema):
    id: int
    kind: str
    sentence: str
    address: str
    created_at: datetime
    closed_at: datetime | None
    delivered_at: datetime | None
    delivery_error: str


@router.get("/aliases/{path:alias}", auth=APP, response=aliases.Rule)
def alias_rule(request: Request, alias: str) -> aliases.Rule:
    """The rule by which an application can choose for any user, to cache."""
    return aliases.rule(alias, load_config(home()))


@router.post("/resolve", auth=APP, response=aliases.Choice)
def resolve(request: Request, who: Who) -> aliases.Choice:
    """What an alias means for one user. It stores nothing."""
    return aliases.resolve(who.alias, who.user, load_config(home()))


@router.post("/events", auth=APP, response=events.Receipt)
def report_events(request: Request, batch: EventBatch) -> events.Receipt:
    """A batch counts whole or not at all, and sending it again adds nothing."""
    return events.report(batch.events)


@router.get("/routing", auth=APP, response=Json)
def routing_rules(request: Request) -> Json:
    """The [routing] table, to cache."""
    return rules.configured(load_config(home())).as_json()


@router.post("/route", auth=APP, response=Routed)
def route(request: Request, asked: ToRoute) -> Json:
    """Which alias takes a request, and what that means for its user."""
    config = load_config(home())
    way = rules.configured(config).route(rules.Needs(**asked.model_dump(exclude={"user"})))
    choice, fallback = (
        None if alias == rules.PERSON else asdict(aliases.resolve(alias, asked.user, config))
        for alias in (way.use, way.fallback)
    )
    return {"rule": way.rule, "choice": choice, "fallback": fallback}


@router.get("/rollouts", response=Page[Json])
def list_rollouts(request: Request, paging: Query[Paging]) -> Json:
    rollouts = Rollout.objects.order_by("-pk")
    return page(request, paging, rollouts, lambda rows: map(report.summary, rows))


@router.post("/rollouts", auth=RELEASE, response=Json)
def start_rollout(request: Request, new: NewRollout) -> Json:
    run = get_object_or_404(Run.objects.visible(), pk=new.run)
    plan = steering.Plan(**new.model_dump(exclude={"alias", "run", "override"}))
    terms = {"override": new.override, "by": actor(request)}
    return report.details(steering.start(new.alias, run, plan, load_config(home()), **terms))


@router.get("/rollouts/{id}", response=Json)
def show_rollout(request: Request, id: Id) -> Json:
    return report.details(get_object_or_404(Rollout, pk=id))


@router.post("/rollouts/{id}/steer", auth=RELEASE, response=Json)
def steer_rollout(request: Request, id: Id, wanted: Steering) -> Json:
    rollout = get_object_or_404(Rollout, pk=id)
    return report.details(steering.steer(rollout.pk, wanted.action, wanted.why, by=actor(request)))


@router.post("/moves", auth=RELEASE, response=aliases.Rule)
def move_alias(request: Request, move: AliasMove) -> aliases.Rule:
    """Move an alias at once, for all its users, on record."""
    config = load_config(home())
    aliases.move(move.alias, move.to, config, why=move.why, by=actor(request))
    return aliases.rule(move.alias, config)


@router.get("/alerts", response=Page[AlertOut])
def list_alerts(request: Request, paging: Query[Paging], closed: bool = False) -> Json:
    return page(request, paging, Alert.objects.filter(closed_at__isnull=not closed).order_by("-pk"))


@router.post("/alerts/{id}/dismiss", auth=RELEASE, response=AlertOut)
def dismiss_alert(request: Request, id: Id) -> Alert:
    return raising.dismiss(get_object_or_404(Alert, pk=id).pk, by=actor(request))


@router.get(
    "/metrics",
    auth=needs(Scope.METRICS),
    openapi_extra={"responses": {200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}},
)
def prometheus_metrics(request: Request) -> HttpResponse:
    return HttpResponse(metrics.exposition(), content_type=metrics.CONTENT_TYPE)
