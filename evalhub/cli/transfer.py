"""`evalhub import` and `evalhub export`."""

from pathlib import Path
from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    AnyStudy,
    Format,
    Private,
    SetName,
    StudyName,
    TableFormat,
    group,
    print_bytes,
    progress_bar,
    say,
)
from evalhub.workspace import open_workspace

app = typer.Typer()
imports = group(app, "import", "Read a file into the workspace: all of it, or none.")
exports = group(app, "export", "Print data in the form that import reads.")


@imports.command("outputs")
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
    rubric: Annotated[str | None, typer.Option(metavar="NAME[@N]")] = None,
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


@imports.command("ratings")
def import_ratings(file: Path, study: StudyName) -> None:
    """Add ratings made elsewhere."""
    open_workspace()
    from annotation.studies import answer_imports
    from scoring.formats.ratings import read_ratings

    with progress_bar("Importing") as progress:
        done = answer_imports.import_ratings(
            read_ratings(file, progress=progress), study_name=study
        )
    say(done)


@imports.command("votes")
def import_votes(file: Path, study: StudyName) -> None:
    """Add side-by-side votes made elsewhere."""
    open_workspace()
    from annotation.studies import answer_imports
    from scoring.formats.votes import read_votes

    with progress_bar("Importing") as progress:
        done = answer_imports.import_votes(read_votes(file, progress=progress), study_name=study)
    say(done)


@imports.command("cases")
def import_cases(file: Path, set_name: SetName) -> None:
    """Add cases to a set's draft."""
    open_workspace()
    from scoring.evalsets.drafts import add_cases
    from scoring.formats.cases import read_cases

    with progress_bar("Importing") as progress:
        done = add_cases(read_cases(file, progress=progress), set_name=set_name)
    say(done)


@imports.command("rubric")
def import_rubric(file: typer.FileBinaryRead) -> None:
    """Add a rubric, or its next version, from YAML."""
    open_workspace()
    from scoring.formats.limits import RUBRIC_BYTES
    from scoring.formats.rubrics import rubric_from_yaml
    from scoring.ratings.rubrics import save_rubric

    say(f"Saved as {save_rubric(rubric_from_yaml(file.read(RUBRIC_BYTES + 1)), by=ACTOR)}.")


def export_study(
    context: typer.Context,
    study: AnyStudy = None,
    format: TableFormat = Format.csv,
    include_private: Private = False,
) -> None:
    open_workspace()
    from annotation.studies.exports import export
    from annotation.studies.lifecycle import find_study
    from scoring.judges.halves import veil

    chosen = find_study(study) if study else None
    what = context.info_name or ""
    if what != "outputs" and (tuned := sorted(veil().raters)):
        say(f"Until the tuning ends, the held-out {what} of {', '.join(tuned)} are left out.")
    print_bytes(
        export(what, chosen, format=format.value, include_private=include_private, by=ACTOR)
    )


for what in ("ratings", "votes", "outputs"):
    exports.command(what, help=f"Print the {what} of one study, or of all.")(export_study)


@exports.command("cases")
def export_cases(
    set_name: Annotated[str, typer.Option("--set", metavar="NAME[@N]")],
    format: TableFormat = Format.csv,
    include_private: Private = False,
) -> None:
    """Print a version's cases: by default, the newest published one's."""
    open_workspace()
    from scoring.evalsets.exporting import export_cases
    from scoring.evalsets.versions import find_version

    version = find_version(set_name)
    print_bytes(
        export_cases(version, format=format.value, include_private=include_private, by=ACTOR)
    )


@exports.command("rubric")
def export_rubric(name: Annotated[str | None, typer.Argument(metavar="[NAME[@N]]")] = None) -> None:
    """Print a rubric as YAML: by default, the one that evalhub comes with."""
    open_workspace()
    from scoring.evalsets.exporting import record_export
    from scoring.formats.rubrics import rubric_to_yaml
    from scoring.ratings.rubrics import default_rubric, find_rubric

    rubric = find_rubric(name) if name else default_rubric()
    record_export(f"the rubric {rubric}", by=ACTOR)
    print_bytes([rubric_to_yaml(rubric.spec).encode()])
