"""Where each snapshot stands: at the screen, beside its rivals, and at the gate."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Max, QuerySet

from evalhub.decisions.compare.stored import of_runs
from evalhub.decisions.gate.baselines import current_pins, find_run, screening_runs, usual_pin
from evalhub.decisions.gate.models import GateResult
from evalhub.decisions.gate.policy import Screen
from evalhub.decisions.gate.screen import Screening, bar_of, screen
from evalhub.workspace import home
from scoring.errors import BadInput
from scoring.jobs.running import Progress
from scoring.providers.config import load_config
from scoring.runs import launching
from scoring.runs.models import Output, Run

MOST_RIVALS = 3


@dataclass(frozen=True)
class Screened:
    run: Run
    screening: Screening | None  # None until the run is finished.


@dataclass(frozen=True)
class Candidate:
    run: Run  # The one that was gated last, or pinned, or the newest that is no screening.
    screened: Screened | None
    gated: GateResult | None
    pins: list[str]


def snapshots() -> QuerySet:
    """Those with the newest runs first."""
    newest = Run.objects.visible().values("model").annotate(newest=Max("pk"))
    return newest.order_by("-newest").values_list("model", flat=True)


def candidates(models: Sequence[str], policy: Screen) -> list[Candidate]:
    own = Run.objects.visible().filter(model__in=models)
    runs = {run.model: run for run in _newest(own)}
    runs |= {run.model: run for run in _newest(own.exclude(pk__in=screening_runs(policy)))}
    last = GateResult.objects.filter(run__in=own).values("run__model").annotate(last=Max("pk"))
    results = GateResult.objects.filter(pk__in=last.values("last"))
    gated = {each.run.model: each for each in results.select_related("run__set_version__eval_set")}
    screens, pins = screened(models, policy), list(current_pins())
    runs |= {pin.run.model: pin.run for pin in reversed(pins)}
    return [
        Candidate(
            gated[model].run if model in gated else runs[model],
            screens.get(model),
            gated.get(model),
            [pin.name for pin in pins if pin.run.model == model],
        )
        for model in models
    ]


def screened(models: Sequence[str], policy: Screen) -> dict[str, Screened]:
    """Each snapshot's newest run on the screening set, held against today's bar."""
    if policy.bar is None:
        return {}
    runs = screening_runs(policy).filter(model__in=models).exclude(ready=False, launch=None)
    newest = _newest(runs)
    ready = [run for run in newest if run.ready]
    found = dict(zip(ready, (screen(each, policy) for each in of_runs(ready)), strict=True))
    return {run.model: Screened(run, found.get(run)) for run in newest}


def screening_plan(alias: str, policy: Screen) -> launching.Plan:
    bar_of(policy)
    if not policy.set:
        raise BadInput("The screen has no set. Set `set` under [screen] in evalhub.toml.")
    return launching.plan(policy.set, alias, template=policy.template)


def screening_run(reference: str, policy: Screen, *, by: str, watch: Progress) -> Run:
    """A configured alias is run on the screening set now. Anything else names a run."""
    if reference in load_config(home()).models:
        return launching.run_now(screening_plan(reference, policy), by=by, watch=watch)
    run = find_run(reference)
    if not policy.set or reference == str(run.pk):
        return run
    if screening := screening_runs(policy).filter(model=run.model, ready=True).first():
        return screening
    raise BadInput(f"{run.model} has no run on {policy.set}. Give an alias, so that it is run.")


def rivals_of(run: Run) -> list[Run]:
    """Its baseline, and the newest runs of other snapshots on its cases."""
    some_cases = list(run.outputs.values_list("case", flat=True)[:50])
    beside = Output.objects.filter(case__in=some_cases).values("run")
    others = _newest(Run.objects.visible().filter(pk__in=beside).exclude(model=run.model))
    pinned = [pin.run for pin in [usual_pin(run)] if pin]
    return list(dict.fromkeys([*pinned, *others]))[:MOST_RIVALS]


def _newest(runs: QuerySet[Run]) -> list[Run]:
    """One for each snapshot."""
    newest = runs.order_by().values("model").annotate(newest=Max("pk")).values("newest")
    related = ("set_version__eval_set", "launch__job")
    return list(Run.objects.filter(pk__in=newest).select_related(*related).order_by("-pk"))
