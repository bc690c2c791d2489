"""The demo's production: simulated users, rollouts, routing and drift. Nothing is called."""

import random
from datetime import timedelta
from itertools import count, islice

from django.utils import timezone

from evalhub.decisions.alerts.policy import Policy
from evalhub.decisions.alerts.runs import check
from evalhub.decisions.rollouts import aliases, events, steering
from evalhub.decisions.rollouts.models import CANDIDATE, Rollout
from evalhub.decisions.routing import rules, runs
from evalhub.demo.content import MODELS
from evalhub.demo.decisions import drawing_runs
from evalhub.demo.rows import BY, case_row, output_row
from evalhub.workspace import home
from scoring.evalsets.drafts import add_cases, publish
from scoring.jobs.running import enqueue
from scoring.providers.config import FILE_NAME, Config, read_config
from scoring.runs.arrivals import arrivals
from scoring.runs.importing import storing
from scoring.runs.models import Run

NIGHTLY = "simulated nightly"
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
    by_model = drawing_runs()
    _try_out(by_model["sim-medium"], "fast", config, success=0.99, steps=[50], batches=[1000, 1000])
    for model, success in (("sim-small", 0.7), ("sim-large", 0.94)):
        _try_out(
            by_model[model],
            "draw",
            config,
            success=success,
            steps=[5, 25, 50],
            batches=[4600, 1000],
        )
    routing = rules.configured(config)
    chosen = {alias: by_model[config.model(alias).snapshot].pk for alias in routing.aliases}
    enqueue(runs.replay_later, background=True, rules=routing.as_json(), runs=chosen)
    _nightly_runs()


def _try_out(
    run: Run, alias: str, config: Config, *, success: float, steps: list[float], batches: list[int]
) -> None:
    """Its first step began a day ago. Then so many users come, batch by batch."""
    slower = MODELS[run.model] / MODELS[config.model(alias).snapshot]
    guardrails = [f"latency_ms=+{200 if slower > 1.5 else 50}%", "cost_usd=off"]
    plan = steering.Plan(steps, guardrails=guardrails)
    why = "Simulated, before the gate ran."
    pk = steering.start(alias, run, plan, config, override=why, by=BY).pk
    yesterday = timezone.now() - timedelta(days=1)
    Rollout.objects.filter(pk=pk).update(salt=run.model, step_began_at=yesterday)
    chance, users = random.Random(run.model), (f"simulated-{number}" for number in count())
    for size in batches:
        rollout, reports = steering.find(pk), []
        for user in islice(users, size):
            if arm := aliases.arm_of(user, rollout.salt, rollout.percent):
                rate, delay = (success, slower) if arm == CANDIDATE else (0.9, 1)
                metrics = {
                    "success": chance.random() < rate,
                    "manual_edits": float(chance.random() < 1.1 - rate),
                    "latency_ms": 4200 * delay * chance.lognormvariate(0, 0.3),
                }
                event = {"id": user, "alias": alias, "user": user, "rollout": pk, "arm": arm}
                reports.append(events.Report.model_validate(event | {"metrics": metrics}))
        events.report(reports)


def _nightly_runs() -> None:
    """Three nights of one model, which is as right as ever on the last, and much slower."""
    cases = [case_row(f"twice-{n}", f"What is twice {n}?", {"number": 2 * n}) for n in range(30)]
    add_cases(cases, set_name=NIGHTLY)
    version, chance = publish(NIGHTLY, by=BY), random.Random(NIGHTLY)
    for days_ago, wording, latency in (
        (2, "{}", 900),
        (1, "It is {}.", 920),
        (0, "Answer: {}", 1700),
    ):
        rows = [
            output_row(
                case,
                "sim-medium",
                wording.format(2 * n),
                latency_ms=round(latency * chance.lognormvariate(0, 0.2)),
                cost_usd=0.0002,
            )
            for n, case in enumerate(cases)
        ]
        with storing(arrivals(rows, version), source=BY, set_version=version) as stored:
            [run] = stored.runs.values()
        ended = timezone.now() - timedelta(days=days_ago)
        Run.objects.filter(pk=run.pk).update(alias="draw", written_at=ended)
        check(Run.objects.get(pk=run.pk), Policy())
