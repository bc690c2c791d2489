"""Commands that save the whole workspace in one file, and bring it back."""

from pathlib import Path
from typing import Annotated

import typer

from evalhub.cli.console import ACTOR, progress_bar, say
from evalhub.workspace import load_settings, open_workspace

app = typer.Typer()


@app.command()
def backup(file: Path) -> None:
    """Save the whole workspace as it is at one moment. People can go on working."""
    open_workspace()
    from evalhub.backups.writing import Backup
    from scoring.activity.log import record

    with progress_bar("Backing up") as progress:
        made = Backup(progress=progress)
        made.save(file)
    record("backed up", "the workspace", by=ACTOR)
    say(f"Wrote {made.manifest} to {file}.")


@app.command()
def restore(
    file: Path,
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
