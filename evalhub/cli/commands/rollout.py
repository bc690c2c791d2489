"""`evalhub rollout`."""

from typing import TYPE_CHECKING, Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    group,
    plain,
    print_json,
    print_table,
)
from evalhub.cli.options import (
    AsJson,
)
from evalhub.workspace import home, open_workspace

if TYPE_CHECKING:
    from evalhub.decisions.rollouts.models import Rollout

app = typer.Typer()
commands = group(app, "rollout", "Try a candidate on some users; ship it or roll it back.")

Id = Annotated[int, typer.Argument(metavar="ID", help="From `evalhub rollout list`.")]
Override = Annotated[str, typer.Option(metavar="REASON", help="Go on all the same, on record.")]


@commands.command()
def start(
    candidate: Annotated[str, typer.Argument(help="A run: its id, alias or snapshot.")],
    alias: Annotated[str, typer.Option(help="The alias that applications ask for.")],
    steps: Annotated[
        str | None, typer.Option(help="The candidate's percentages of users; by default, 5,25,50.")
    ] = None,
    step_users: Annotated[
        int | None, typer.Option(help="New users that a step waits for; by default, 200.")
    ] = None,
    step_hours: Annotated[
        float | None, typer.Option(help="Hours that a step lasts; by default, 24.")
    ] = None,
    guard: Annotated[
        list[str] | None,
        typer.Option(
            metavar="METRIC=LIMIT",
            help="Such as success=-0.02, latency_ms=+20%, latency_over_2000ms=+0.01, "
            "success=higher or cost_usd=off.",
        ),
    ] = None,
    manual: Annotated[bool, typer.Option("--manual", help="Don't ramp or ship by itself.")] = False,
    override: Override = "",
    as_json: AsJson = False,
) -> None:
    """Start from a run that has passed the gate."""
    open_workspace()
    from evalhub.decisions.gate.baselines import find_run
    from evalhub.decisions.rollouts import steering
    from scoring.providers import load_config

    usual = steering.Plan()
    plan = steering.Plan(
        usual.steps if steps is None else steering.read_steps(steps),
        usual.step_users if step_users is None else step_users,
        usual.step_hours if step_hours is None else step_hours,
        guard or (),
        automatic=not manual,
    )
    run = find_run(candidate)
    _print(
        steering.start(alias, run, plan, load_config(home()), override=override, by=ACTOR), as_json
    )


@commands.command("list")
def list_rollouts(as_json: AsJson = False) -> None:
    """List rollouts, the newest first."""
    open_workspace()
    from evalhub.decisions.rollouts import models, report

    found = models.Rollout.objects.order_by("-pk")
    if as_json:
        print_json(list(map(report.summary, found)))
    else:
        rows = ((each.pk, each.candidate["snapshot"], each.sentence) for each in found)
        print_table(["id", "candidate", "where it stands"], rows)


@commands.command()
def show(pk: Id, as_json: AsJson = False) -> None:
    """Show the evidence so far. Look as often as you like."""
    open_workspace()
    from evalhub.decisions.rollouts import steering

    _print(steering.find(pk), as_json)


@commands.command()
def advance(pk: Id, as_json: AsJson = False) -> None:
    """Ramp to the next step now."""
    _steer(pk, "advance", "", as_json)


@commands.command()
def ship(pk: Id, override: Override = "", as_json: AsJson = False) -> None:
    """Move the alias to the candidate, if its guardrails hold."""
    _steer(pk, "ship", override, as_json)


@commands.command()
def rollback(
    pk: Id, why: Annotated[str, typer.Option(help="For the record.")] = "", as_json: AsJson = False
) -> None:
    """Give every user the control again."""
    _steer(pk, "roll_back", why, as_json)


def _steer(pk: int, action: str, why: str, as_json: bool) -> None:
    open_workspace()
    from evalhub.decisions.rollouts import steering

    _print(steering.steer(pk, action, why, by=ACTOR), as_json)


def _print(rollout: "Rollout", as_json: bool) -> None:
    from evalhub.decisions.rollouts import report, steering

    if as_json:
        return print_json(report.details(rollout))
    evidence = steering.evidence_of(rollout)
    lines = [f"Rollout {rollout.pk}, {rollout.candidate['snapshot']}: {rollout.sentence}"]
    reported = [each for each in evidence.readings if each.control.units or each.candidate.units]
    lines += [f"  {each.status}: {each.sentence}" for each in reported]
    if reported and not evidence.is_lopsided:
        lines.append(evidence.ratio_sentence)
    if rollout.is_running:
        lines += steering.waits_for(rollout, evidence) or ["It is ready for its next step."]
    return print(plain("\n".join(lines)))
