"""`evalhub backup`."""

from pathlib import Path
from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    progress_bar,
    say,
)
from evalhub.workspace import open_workspace

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The zip to write.")]) -> None:
    """Save the whole workspace as it is at one moment. People can go on working."""
    open_workspace()
    from evalhub.backups.writing import Backup
    from scoring.activity.log import record

    with progress_bar("Backing up") as progress:
        made = Backup(progress=progress)
        made.save(file)
    record("backed up", "the workspace", by=ACTOR)
    say(f"Wrote {made.manifest} to {file}.")
