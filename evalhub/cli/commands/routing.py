"""`evalhub routing`."""

from pathlib import Path
from typing import Annotated

import typer

from evalhub.cli.console import (
    group,
    plain,
    print_json,
    print_table,
    progress_bar,
    say,
)
from evalhub.cli.options import (
    AsJson,
)
from evalhub.workspace import home, open_workspace

app = typer.Typer()
commands = group(app, "routing", "Try rules that choose an alias for each request.")


@commands.command()
def replay(
    rules: Annotated[Path | None, typer.Option(help="A draft; else the rules in force.")] = None,
    run: Annotated[
        list[str] | None, typer.Option(metavar="ALIAS=RUN", help="Else the alias's newest run.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what the rules would have cost and scored.

    It reads existing runs, and calls no model.
    """
    open_workspace()
    from evalhub.decisions.routing import figures, runs
    from evalhub.decisions.routing.rules import configured, read_draft_file
    from scoring.providers import load_config

    config = load_config(home())
    routing = read_draft_file(rules) if rules else configured(config)
    chosen = runs.choose_runs(routing, runs.read_choices(run or []), config)
    with progress_bar("Replaying") as progress:
        result = runs.replay_later(progress, rules=routing.as_json(), runs=chosen)
    for note in result["notes"]:
        say(note)
    if as_json:
        return print_json(result)
    shares = ", ".join(f"{count:,} to {use}" for use, count in result["answered"].items() if count)
    print(plain(f"{result['sentence']}.\nCases: {shares}.\n"))
    rows = (
        [name, *(f"{value} ({interval})" if interval else value for value, interval in cells)]
        for name, cells in figures.table(result, minor=True)
    )
    return print_table(["", "routed", "change", *(f"{a} alone" for a in chosen)], rows)
