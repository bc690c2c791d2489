"""The demo's production: simulated users, rollouts, routing and drift. Nothing is called."""

import random
from datetime import timedelta

from django.utils import timezone

from evalhub.decisions.alerts.policy import Policy
from evalhub.decisions.alerts.runs import check
from evalhub.decisions.rollouts import aliases, events, steering
from evalhub.decisions.rollouts.models import CANDIDATE, Rollout
from evalhub.decisions.routing import rules, runs
from evalhub.demo.content import BY, MODELS, SET
from evalhub.workspace import home
from scoring.evalsets.drafts import add_cases, publish
from scoring.formats.cases import CaseRow
from scoring.formats.outputs import OutputRow
from scoring.jobs.running import enqueue
from scoring.providers.config import FILE_NAME, Config, read_config
from scoring.runs.importing import storing
from scoring.runs.models import Run

NIGHTLY = "simulated-nightly"
TABLES = """
[providers.simulated]
kind = "openai"
base_url = "http://simulated.invalid/v1"

[models.draw]
provider = "simulated"
snapshot = "sim-medium"

[models.fast]
provider = "simulated"
snapshot = "sim-small"

[models.strong]
provider = "simulated"
snapshot = "sim-large"

[routing]
default = "strong"
fallback = "draw"

[[routing.rules]]
complexity_under = 0.3
use = "draw"
"""


def fill() -> None:
    with (home() / FILE_NAME).open("a", encoding="utf-8") as file:
        file.write(TABLES)
    config = read_config(home() / FILE_NAME)
    drawn = Run.objects.filter(set_version__eval_set__name=SET, model__in=MODELS).order_by("-pk")
    by_model = {run.model: run for run in drawn}
    _try_out(by_model["sim-small"], config, success=0.7)
    _try_out(by_model["sim-large"], config, success=0.94)
    routing = rules.configured(config)
    chosen = {alias: by_model[config.model(alias).snapshot].pk for alias in routing.aliases}
    enqueue(runs.replay_later, background=True, rules=routing.as_json(), runs=chosen)
    _nightly_runs()


def _try_out(run: Run, config: Config, *, success: float) -> None:
    plan = steering.Plan(guardrails=["latency_ms=+50%", "cost_usd=off"])
    pk = steering.start(
        "draw", run, plan, config, override="Simulated, before the gate ran.", by=BY
    ).pk
    Rollout.objects.filter(pk=pk).update(
        salt=run.model, step_began_at=timezone.now() - timedelta(days=1)
    )
    chance = random.Random(run.model)
    for users in (range(4600), range(4600, 5600)):
        rollout, reports = steering.find(pk), []
        for user in (f"simulated-{number}" for number in users):
            if arm := aliases.arm_of(user, rollout.salt, rollout.percent):
                new = arm == CANDIDATE
                metrics = {
                    "success": chance.random() < (success if new else 0.9),
                    "latency_ms": 7000 * MODELS[run.model if new else "sim-medium"],
                    "manual_edits": float(chance.random() < (1.1 - success if new else 0.2)),
                }
                metrics["latency_ms"] *= chance.lognormvariate(0, 0.3)
                event = {"id": user, "alias": "draw", "user": user, "rollout": pk, "arm": arm}
                reports.append(events.Report.model_validate(event | {"metrics": metrics}))
        events.report(reports)


def _nightly_runs() -> None:
    """Three nights of one model, which is as right as ever on the last, and much slower."""
    cases = [
        CaseRow(
            0, f"twice-{n}", f"What is twice {n}?", "text", {"number": 2 * n}, {}, False, None, []
        )
        for n in range(30)
    ]
    add_cases(cases, set_name=NIGHTLY)
    version, chance = publish(NIGHTLY, by=BY), random.Random(NIGHTLY)
    for days_ago, wording, latency in (
        (2, "{}", 900),
        (1, "It is {}.", 920),
        (0, "Answer: {}", 1700),
    ):
        rows = [
            OutputRow(
                *(
                    0,
                    case.case,
                    "",
                    "sim-medium",
                    wording.format(2 * n),
                    "text",
                    None,
                    None,
                    {},
                    {},
                ),
                latency_ms=round(latency * chance.lognormvariate(0, 0.2)),
                cost_usd=0.0002,
            )
            for n, case in enumerate(cases)
        ]
        with storing(rows, source=BY, set_version=version) as stored:
            [run] = stored.runs.values()
        ended = timezone.now() - timedelta(days=days_ago)
        Run.objects.filter(pk=run.pk).update(alias="draw", written_at=ended)
        check(Run.objects.get(pk=run.pk), Policy())
