"""`evalhub study`."""

from enum import StrEnum
from typing import Annotated

import typer

from evalhub.cli.console import AsJson, group, print_json, print_table, say
from evalhub.workspace import open_workspace

app = typer.Typer()
commands = group(app, "study", "See and steer studies.")


class State(StrEnum):
    open = "open"
    paused = "paused"
    closed = "closed"


@commands.command("list")
def list_studies(as_json: AsJson = False) -> None:
    """Each study, and how far it is."""
    open_workspace()
    from annotation.studies.models import Study

    fields = ("name", "kind", "state", "overlap", "answered", "needed")
    rows = [[getattr(study, field) for field in fields] for study in Study.objects.order_by("pk")]
    if as_json:
        print_json([dict(zip(fields, row, strict=True)) for row in rows])
    else:
        print_table(fields, rows)


@commands.command()
def change(
    name: str,
    state: State | None = None,
    overlap: Annotated[int | None, typer.Option(min=1)] = None,
    cases: Annotated[
        int | None, typer.Option(min=1, help="Grow the sample to so many cases.")
    ] = None,
) -> None:
    """Pause, close, reopen or extend a study, or change its overlap."""
    open_workspace()
    from annotation.studies import lifecycle
    from annotation.studies.models import Study
    from scoring.db import exclusive

    with exclusive():
        study = lifecycle.find_study(name)
        if state:
            lifecycle.set_state(study, Study.State(state))
        if overlap:
            lifecycle.set_overlap(study, overlap)
        if cases:
            lifecycle.extend(study, cases=cases)
    study.refresh_from_db()
    say(f"“{study}” is {study.state}, with {study.answered:,} of {study.needed:,} answers.")
