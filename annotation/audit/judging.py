"""Having a judge work on a study: the cost first, then a job that can be cancelled and resumed."""

from dataclasses import dataclass

from django.conf import settings

from annotation.audit.scopes import Scope, units_of
from annotation.studies.from_runs import misfit_warning
from annotation.studies.models import Study
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.jobs.models import Job
from scoring.jobs.running import Progress, enqueue
from scoring.judges.checkup import check_up
from scoring.judges.costs import Forecast, forecast
from scoring.judges.models import Damage, Judging, Prompt
from scoring.judges.prompts import find_prompt, find_setup, setup_for
from scoring.judges.rating import judge_units, unanswered
from scoring.providers import Model, load_config
from scoring.runs.calls.ledger import check_cap


@dataclass(frozen=True)
class Order:
    """What a lead asks for, checked and priced."""

    study: Study
    prompt: Prompt
    model: Model
    scope: Scope
    total: int  # Outputs or pairs in the scope.
    left: int
    forecast: Forecast

    @property
    def noun(self) -> str:
        if self.scope == Scope.CHECKUP:
            return "drawing"
        return "pair" if self.study.is_side_by_side else "output"

    @property
    def warning(self) -> str:
        return misfit_warning(self.study) if self.left else ""


def plan(
    study: Study, judge: str, *, scope: Scope = Scope.ALL, version: int | None = None
) -> Order:
    model = load_config(settings.WORKSPACE).judge(judge).model
    prompt = find_prompt(judge, version)
    left = units = units_of(study, scope)
    calls_each = len(Damage) if scope == Scope.CHECKUP else len(units[0])
    if scope != Scope.CHECKUP:
        left = unanswered(find_setup(prompt, model), study.population, units)
    cost = forecast(prompt, model, study.rubric.spec, left, calls_each)
    return Order(study, prompt, model, scope, len(units), len(left), cost)


@exclusive()
def start(order: Order, *, max_cost_usd: float | None = None, by: str) -> Judging:
    """Queue the work. The same work, if it is under way or was stopped, carries on instead."""
    check_cap(order.model, max_cost_usd)
    setup = setup_for(order.prompt, order.model)
    same = {"setup": setup, "population": order.study.population, "scope": order.scope}
    unfinished = Judging.objects.filter(**same).exclude(job__state=Job.State.DONE)
    judging = unfinished.last() or Judging.objects.create(**same, started_by=by)
    if not (judging.job and judging.job.is_active):
        judging.job = enqueue(do_judging, judging_id=judging.pk)
    judging.max_cost_usd = max_cost_usd
    judging.save(update_fields=["job", "max_cost_usd"])
    return judging


def do_judging(progress: Progress, *, judging_id: int) -> None:
    judging = Judging.objects.get(pk=judging_id)
    prompt = judging.setup.prompt
    model = load_config(settings.WORKSPACE).judge(prompt.judge).model
    if find_setup(prompt, model) != judging.setup:
        raise BadInput(
            f"The model of “{prompt.judge}” has changed in evalhub.toml, which makes it another "
            "rater. Start it again."
        )
    Judging.objects.filter(pk=judging_id).update(errors=0)  # Those are all asked again.
    units = units_of(Study.objects.get(pk=judging.population_id), judging.scope)
    if judging.is_checkup:
        check_up(judging, model, [pk for pk, *_ in units], progress)
    else:
        judge_units(judging, model, units, progress)
