"""`evalhub worker`."""

from typing import Annotated

import typer

from evalhub.workspace import open_workspace

app = typer.Typer()


@app.command()
def worker(
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Exit when no work is left.")
    ] = False,
) -> None:
    """Do background work. `serve` runs this by itself when there is any."""

    open_workspace()
    from evalhub.celery import run_worker

    run_worker(until_idle=until_idle)
