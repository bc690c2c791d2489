"""The demo's decisions: a screen, simulated costs, a baseline and gate results."""

import random
from collections.abc import Iterator

from annotation.triage.models import Failure
from annotation.triage.queue import dismiss
from evalhub.decisions.gate.baselines import pin
from evalhub.decisions.gate.running import gate_run
from evalhub.demo.content import MODELS, SET
from evalhub.demo.rows import BY, case_row, output_row
from evalhub.demo.sets import LEAKY
from evalhub.workspace import home
from scoring.evalsets.drafts import add_cases, publish
from scoring.evalsets.versions import find_version
from scoring.formats.outputs import OutputRow
from scoring.jobs.running import Progress, enqueue
from scoring.providers.config import FILE_NAME
from scoring.runs.arrivals import arrivals
from scoring.runs.importing import storing
from scoring.runs.models import Output, Run

SCREEN = "simulated sums"
BASELINE, PINNED_AS = "sim-medium", "production"
POLICY = f"""
[screen]
set = "{SCREEN}"
bar = 0.65

[gate]
max_failure_rate = 0.1  # Twice the default, for a set of only 50 cases.

[budgets]
cost_usd = 0.02
p95_latency_ms = 12000
"""


def fill() -> None:
    with (home() / FILE_NAME).open("a", encoding="utf-8") as config:
        config.write(POLICY)
    _screen()
    runs = drawing_runs()
    for run in runs.values():
        _price(run)
    pin(runs[BASELINE], PINNED_AS, by=BY)
    others = [runs[model].pk for model in sorted(runs.keys() - {BASELINE})]
    leaky = Run.objects.filter(model=LEAKY).earliest("pk")
    enqueue(gate_all, background=True, run_ids=[*others, leaky.pk])


def drawing_runs() -> dict[str, Run]:
    return {run.model: run for run in Run.objects.filter(set_version__eval_set__name=SET)}


def gate_all(progress: Progress, run_ids: list[int]) -> None:
    """A job, so that the demo starts without waiting for its drawings to be scored."""
    for run in Run.objects.filter(pk__in=run_ids, gate_results=None):
        gate_run(run, by=BY)


def _screen() -> None:
    sums = {f"sum-{n}": (11 + 7 * n, 23 + n * n) for n in range(40)}
    cases = [
        case_row(name, f"What is {a} + {b}?", {"exact": str(a + b)})
        for name, (a, b) in sums.items()
    ]
    add_cases(cases, set_name=SCREEN)
    publish(SCREEN, by=BY)

    def rows() -> Iterator[OutputRow]:
        for model, skill in MODELS.items():
            for place, case in enumerate(cases):
                reply = str(sum(sums[case.case]) + (place % 20 > 20 * skill + 1) * 10)
                yield output_row(case, model, reply)

    version = find_version(SCREEN)
    with storing(arrivals(rows(), version), source=BY, set_version=version) as stored:
        wrong = Failure.objects.filter(output__run__in=stored.runs.values())
    dismiss(list(wrong.values_list("pk", flat=True)), note="Simulated screening.", by=BY)


def _price(run: Run) -> None:
    """The more skilled a simulated model is, the dearer and slower."""
    chance, skill, outputs = random.Random(run.model), MODELS[run.model], list(run.outputs.all())
    for output in outputs:
        output.cost_usd = round(0.02 * skill**2 * chance.uniform(0.7, 1.3), 5)
        output.latency_ms = round(7000 * skill * chance.lognormvariate(0, 0.3))
    Output.objects.bulk_update(outputs, ["cost_usd", "latency_ms"])
