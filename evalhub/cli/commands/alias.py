"""`evalhub alias`."""

from dataclasses import asdict
from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    group,
    print_json,
    print_table,
    say,
)
from evalhub.cli.options import (
    AsJson,
)
from evalhub.workspace import home, open_workspace

app = typer.Typer()
commands = group(app, "alias", "See and change what aliases mean in production.")


Alias = Annotated[str, typer.Argument(help="As applications ask for it.")]


@commands.command("list")
def list_aliases(as_json: AsJson = False) -> None:
    """List what each alias means for users outside a rollout."""
    open_workspace()
    from evalhub.decisions.rollouts import aliases
    from scoring.providers import load_config

    found = aliases.listed(load_config(home()))
    if as_json:
        print_json([{"alias": each.alias, **asdict(each.target)} for each in found])
    else:
        rows = (
            (each.alias, each.target.snapshot, each.move.why if each.move else "") for each in found
        )
        print_table(["alias", "snapshot", "moved because"], rows)


@commands.command()
def resolve(
    alias: Alias, user: Annotated[str, typer.Option(help="Their id in the application.")]
) -> None:
    """Print the snapshot and parameters that one user gets."""
    open_workspace()
    from evalhub.decisions.rollouts import aliases
    from scoring.providers import load_config

    print_json(asdict(aliases.resolve(alias, user, load_config(home()))))


@commands.command()
def move(
    alias: Alias,
    why: Annotated[str, typer.Option(help="For the record.")],
    to: Annotated[str | None, typer.Option(help="A model; without it, undo the last move.")] = None,
) -> None:
    """Move an alias at once, for all its users."""
    open_workspace()
    from evalhub.decisions.rollouts import aliases
    from scoring.providers import load_config

    moved = aliases.move(alias, to, load_config(home()), why=why, by=ACTOR)
    say(f"“{alias}” now means {moved.after['snapshot']}.")
