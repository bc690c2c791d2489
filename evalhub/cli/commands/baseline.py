"""`evalhub baseline`."""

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
    RunName,
)
from evalhub.workspace import open_workspace

app = typer.Typer()
commands = group(app, "baseline", "Pin the runs that candidates are held against.")


@commands.command("pin")
def pin_baseline(
    run: RunName, name: Annotated[str, typer.Option(help="What to call it.")] = "production"
) -> None:
    """Pin a run under a name. The name's earlier pins stay as its history."""
    open_workspace()
    from evalhub.decisions.gate.baselines import find_run, pin

    found = find_run(run)
    say(f"“{pin(found, name, by=ACTOR).name}” is {found.model}, run {found.pk}.")


@commands.command("list")
def list_baselines(as_json: AsJson = False) -> None:
    """List pins, the newest first."""
    open_workspace()
    from evalhub.decisions.gate.baselines import current_pins, history

    current, keys = set(current_pins()), ("name", "run", "model", "current", "by", "pinned_at")
    rows = [
        (p.name, p.run_id, p.run.model, p in current, p.by, p.created_at.isoformat("T", "seconds"))
        for p in history()
    ]
    print_rows(keys, rows, as_json)
