"""`evalhub alerts`."""

from typing import Annotated

import typer

from evalhub.cli.console import ACTOR, AsJson, group, print_json, print_table, say
from evalhub.workspace import open_workspace

app = typer.Typer()
commands = group(app, "alerts", "Drift: scheduled re-runs, and the alerts that they raise.")


@commands.command("list")
def list_alerts(as_json: AsJson = False) -> None:
    """The open alerts."""
    open_workspace()
    from evalhub.decisions.alerts.models import Alert

    fields = ("id", "kind", "sentence")
    found = Alert.objects.open().order_by("pk")
    if as_json:
        print_json(list(found.values(*fields)))
    elif found:
        print_table(fields, found.values_list(*fields))
    else:
        say("No alert is open.")


@commands.command()
def check(
    rerun: Annotated[bool, typer.Option("--rerun", help="Re-run even what is not due.")] = False,
    as_json: AsJson = False,
) -> None:
    """Do what is due, with no server: re-runs, checks and webhooks. Then list the alerts."""
    open_workspace()
    from evalhub.decisions.alerts import schedule

    schedule.catch_up(rerun=rerun)
    list_alerts(as_json)


@commands.command()
def dismiss(pk: Annotated[int, typer.Argument(metavar="ID")]) -> None:
    """Close an alert."""
    open_workspace()
    from evalhub.decisions.alerts import raising

    say(f"Dismissed: {raising.dismiss(pk, by=ACTOR).sentence}")


@commands.command()
def accept(run: Annotated[int, typer.Argument(metavar="RUN")]) -> None:
    """Make a run the new normal for its alias and set."""
    open_workspace()
    from evalhub.decisions.alerts import runs

    runs.accept(run, by=ACTOR)
    say(f"Later runs will be held against run {run}.")


@commands.command()
def test() -> None:
    """Post a test to the webhook."""
    open_workspace()
    from evalhub.decisions.alerts import policy, webhook

    webhook.send_test(policy.load_policy())
    say("The webhook took the test.")
