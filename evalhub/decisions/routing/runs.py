"""Which run stands for each alias in a replay, and queueing one."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q

from evalhub.decisions.routing.rules import Routing
from scoring.errors import BadInput
from scoring.jobs.models import Job
from scoring.jobs.running import Progress, enqueue
from scoring.providers import Config
from scoring.runs.models import Run


def choose_runs(routing: Routing, given: Mapping[str, str], config: Config) -> dict[str, int]:
    """Unless given, the newest run of the alias or its snapshot, on the default's set if any is."""
    from evalhub.decisions.gate.baselines import find_run

    if not routing.aliases:
        raise BadInput("These rules hand everything to a person, so there is nothing to replay.")
    if unused := sorted(set(given) - set(routing.aliases)):
        raise BadInput(f"The rules don't use “{unused[0]}”.")
    chosen = {alias: find_run(reference) for alias, reference in given.items()}
    for alias in routing.aliases:
        if alias in chosen:
            continue
        snapshot = config.models[alias].snapshot if alias in config.models else alias
        runs = Run.objects.visible().filter(Q(alias=alias) | Q(model=snapshot)).order_by("pk")
        beside = next((run.set_version_id for run in chosen.values()), None)
        alike = runs.filter(set_version=beside) if beside else runs
        if not (run := alike.last() or runs.last()):
            raise BadInput(f"“{alias}” has no run. Run it, or name a run to stand for it.")
        chosen[alias] = run
    return {alias: run.pk for alias, run in chosen.items()}


def queue_replay(routing: Routing, given: Mapping[str, str], config: Config) -> Job:
    return enqueue(replay_later, rules=routing.as_json(), runs=choose_runs(routing, given, config))


def replay_later(progress: Progress, **arguments: Any) -> dict[str, Any]:
    from evalhub.decisions.routing.replay import replay

    return replay(progress, **arguments)


def read_choices(written: list[str]) -> dict[str, str]:
    """Each is ALIAS=RUN."""
    pairs = [text.strip().partition("=") for text in written if text.strip()]
    if not all(alias and run for alias, _, run in pairs):
        raise BadInput("Name a run for an alias as ALIAS=RUN, such as fast=12.")
    return {alias.strip(): run.strip() for alias, _, run in pairs}
