"""`evalhub screen`."""

from typing import TYPE_CHECKING, Annotated

import typer

from evalhub.cli.commands.gate import EXIT_STATUS, results_in
from evalhub.cli.console import (
    ACTOR,
    plain,
    print_json,
    progress_bar,
    say,
)
from evalhub.cli.options import (
    AsJson,
    InFile,
)
from evalhub.workspace import open_workspace

if TYPE_CHECKING:
    from evalhub.decisions.compare.results import Results
    from evalhub.decisions.gate.policy import Screen

app = typer.Typer()


@app.command()
def screen(
    candidate: Annotated[str, typer.Argument(help="An alias to run, a run or an outputs file.")],
    set_name: Annotated[
        str | None, typer.Option("--set", metavar="NAME[@N]", help="Instead of the policy's.")
    ] = None,
    bar: Annotated[float | None, typer.Option(min=0, max=1, help="The pass rate to reach.")] = None,
    model: InFile = None,
    as_json: AsJson = False,
) -> None:
    """Say whether a model is worth testing. Exits with 1 if it is ruled out."""
    from evalhub.decisions.config_tables import read_table
    from evalhub.decisions.gate import screen as screening
    from evalhub.decisions.gate.policy import Screen, load_policy

    given = {key: value for key, value in (("set", set_name), ("bar", bar)) if value is not None}
    policy = read_table("screen", Screen, load_policy().screen.model_dump() | given)
    screening.bar_of(policy)
    results = results_in(candidate, model, "--model") or _screening_run(candidate, policy)
    found = screening.screen(results, policy)
    if as_json:
        print_json(found.as_json())
    else:
        print(plain(found.sentence))
    raise typer.Exit(EXIT_STATUS[found.verdict])


def _screening_run(reference: str, policy: "Screen") -> "Results":
    open_workspace()
    from evalhub.decisions.compare.stored import finish_scoring, of_run
    from evalhub.decisions.gate.candidates import screening_run

    with progress_bar("Screening") as progress:
        run = screening_run(reference, policy, by=ACTOR, watch=progress)
        if not run.ready:
            say(f"Run {run.pk} did not finish. {run.launch.job.error}")
            raise typer.Exit(1)
        finish_scoring(run.outputs.all(), progress)
    return of_run(run)
