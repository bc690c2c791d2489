"""`evalhub import`."""

from pathlib import Path
from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    group,
    progress_bar,
    say,
)
from evalhub.cli.options import (
    Rubric,
    SetName,
    StudyName,
)
from evalhub.workspace import open_workspace

app = typer.Typer()
commands = group(app, "import", "Read a file into the workspace: all of it, or none.")


Table = Annotated[Path, typer.Argument(help="CSV, TSV, xlsx, JSON or JSON Lines.")]


@commands.command("outputs")
def import_outputs(
    file: Annotated[
        Path, typer.Argument(help="A table, or a folder or zip of MODEL/CASE.svg files.")
    ],
    study: StudyName,
    overlap: Annotated[int | None, typer.Option(min=1, help="People for each output.")] = None,
    set_name: Annotated[
        str | None,
        typer.Option("--set", metavar="NAME[@N]", help="Match this set's cases by name."),
    ] = None,
    cases: Annotated[
        int | None, typer.Option(min=1, help="Review a sample of so many cases.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**53, help="The sample's seed.")] = None,
    rubric: Rubric = None,
    side_by_side: Annotated[
        bool, typer.Option("--side-by-side", help="Ask for votes on pairs.")
    ] = False,
) -> None:
    """Store outputs, and open a study on them or add them to it."""
    open_workspace()
    from annotation.studies.imports import import_outputs_file
    from annotation.studies.lifecycle import Plan
    from scoring.ratings.rubrics import find_rubric

    kind = "votes" if side_by_side else "ratings"
    plan = Plan(kind, find_rubric(rubric) if rubric else None, cases, overlap, seed)
    with progress_bar("Importing") as progress:
        done = import_outputs_file(
            file, study_name=study, plan=plan, set_name=set_name, progress=progress
        )
    say(done)


@commands.command("ratings")
def import_ratings(file: Table, study: StudyName) -> None:
    """Add ratings made elsewhere."""
    open_workspace()
    from annotation.studies import answer_imports
    from scoring.formats.ratings import read_ratings

    with progress_bar("Importing") as progress:
        done = answer_imports.import_ratings(
            read_ratings(file, progress=progress), study_name=study
        )
    say(done)


@commands.command("votes")
def import_votes(file: Table, study: StudyName) -> None:
    """Add side-by-side votes made elsewhere."""
    open_workspace()
    from annotation.studies import answer_imports
    from scoring.formats.votes import read_votes

    with progress_bar("Importing") as progress:
        done = answer_imports.import_votes(read_votes(file, progress=progress), study_name=study)
    say(done)


@commands.command("cases")
def import_cases(file: Table, set_name: SetName) -> None:
    """Add cases to a set's draft."""
    open_workspace()
    from scoring.evalsets.drafts import add_cases
    from scoring.formats.cases import read_cases

    with progress_bar("Importing") as progress:
        done = add_cases(read_cases(file, progress=progress), set_name=set_name)
    say(done)


@commands.command("rubric")
def import_rubric(
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="As `evalhub export rubric` prints it.")
    ],
) -> None:
    """Add a rubric, or its next version, from YAML."""
    open_workspace()
    from scoring.formats.limits import RUBRIC_BYTES
    from scoring.formats.rubrics import rubric_from_yaml
    from scoring.ratings.rubrics import save_rubric

    say(f"Saved as {save_rubric(rubric_from_yaml(file.read(RUBRIC_BYTES + 1)), by=ACTOR)}.")
