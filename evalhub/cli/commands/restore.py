"""`evalhub restore`."""

from pathlib import Path
from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    progress_bar,
    say,
)
from evalhub.workspace import load_settings

app = typer.Typer()


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="What `evalhub backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite a workspace that holds data.")
    ] = False,
) -> None:
    """Fill an empty workspace, on either database, from a backup."""
    load_settings()
    from evalhub.backups import restoring

    with progress_bar("Restoring") as progress:
        manifest = restoring.restore(file, replace=replace, by=ACTOR, progress=progress)
    say(f"Restored {manifest}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
