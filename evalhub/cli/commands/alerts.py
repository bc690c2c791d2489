"""`evalhub alerts`."""

from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    group,
    print_rows,
    say,
)
from evalhub.cli.options import (
    AsJson,
    RunNumber,
)
from evalhub.workspace import open_workspace

app = typer.Typer()
commands = group(app, "alerts", "Check for drift, and work its alerts.")


@commands.command("list")
def list_alerts(as_json: AsJson = False) -> None:
    """List the open alerts."""
    open_workspace()
    from evalhub.decisions.alerts.models import Alert

    fields = ("id", "kind", "sentence")
    rows = Alert.objects.open().order_by("pk").values_list(*fields)
    if rows or as_json:
        print_rows(fields, rows, as_json)
    else:
        say("No alert is open.")


@commands.command()
def check(
    rerun: Annotated[bool, typer.Option("--rerun", help="Re-run even what is not due.")] = False,
    as_json: AsJson = False,
) -> None:
    """Do the re-runs, checks and webhooks that are due.

    It needs no server, and then lists the open alerts.
    """
    open_workspace()
    from evalhub.decisions.alerts import schedule

    schedule.catch_up(rerun=rerun)
    list_alerts(as_json)


@commands.command()
def dismiss(
    pk: Annotated[int, typer.Argument(metavar="ID", help="From `evalhub alerts list`.")],
) -> None:
    """Close an alert."""
    open_workspace()
    from evalhub.decisions.alerts import raising

    say(f"Dismissed: {raising.dismiss(pk, by=ACTOR).sentence}")


@commands.command()
def accept(run: RunNumber) -> None:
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
