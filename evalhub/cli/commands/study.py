"""`evalhub study`."""

from enum import StrEnum
from typing import Annotated

import typer

from evalhub.cli.console import (
    group,
    print_rows,
    say,
)
from evalhub.cli.options import (
    AsJson,
)
from evalhub.workspace import open_workspace

app = typer.Typer()
commands = group(app, "study", "See and steer studies.")


class State(StrEnum):
    open = "open"
    paused = "paused"
    closed = "closed"


@commands.command("list")
def list_studies(as_json: AsJson = False) -> None:
    """List studies, and how far each is."""
    open_workspace()
    from annotation.studies.models import Study

    fields = ("name", "kind", "state", "overlap", "answered", "needed")
    rows = ([getattr(study, field) for field in fields] for study in Study.objects.order_by("pk"))
    print_rows(fields, rows, as_json)


@commands.command()
def change(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The study.")],
    state: Annotated[State | None, typer.Option(help="Only an open study deals.")] = None,
    overlap: Annotated[int | None, typer.Option(min=1, help="People for each output.")] = None,
    cases: Annotated[
        int | None, typer.Option(min=1, help="Grow the sample to so many cases.")
    ] = None,
) -> None:
    """Change a study's state, overlap or sample size."""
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
