"""`evalhub export`."""

from typing import Annotated

import typer

from evalhub.cli.commands.gate import scored_run
from evalhub.cli.console import (
    ACTOR,
    group,
    print_bytes,
    say,
)
from evalhub.cli.options import (
    AnyStudy,
    Format,
    Private,
    RunName,
    SetVersion,
    TableFormat,
)
from evalhub.workspace import open_workspace

app = typer.Typer()
commands = group(app, "export", "Print data in the form that import reads.")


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
    commands.command(what, help=f"Print the {what} of one study, or of all.")(export_study)


@commands.command("cases")
def export_cases(
    set_name: SetVersion,
    format: TableFormat = Format.csv,
    include_private: Private = False,
) -> None:
    """Print a version's cases."""
    open_workspace()
    from scoring.evalsets.exporting import export_cases
    from scoring.evalsets.versions import find_version

    version = find_version(set_name)
    print_bytes(
        export_cases(version, format=format.value, include_private=include_private, by=ACTOR)
    )


@commands.command("rubric")
def export_rubric(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME[@N]]", help="By default, the one for drawings.")
    ] = None,
) -> None:
    """Print a rubric as YAML."""
    open_workspace()
    from scoring.evalsets.exporting import record_export
    from scoring.formats.rubrics import rubric_to_yaml
    from scoring.ratings.rubrics import default_rubric, find_rubric

    rubric = find_rubric(name) if name else default_rubric()
    record_export(f"the rubric {rubric}", by=ACTOR)
    print_bytes([rubric_to_yaml(rubric.spec).encode()])


@commands.command("baseline")
def export_baseline(run: RunName) -> None:
    """Print a run's scores by case, without prompts.

    `evalhub gate --baseline FILE` reads them.
    """
    found = scored_run(run)
    from evalhub.decisions.gate import running

    print_bytes(running.export_baseline(found, by=ACTOR))
