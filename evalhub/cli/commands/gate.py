"""`evalhub gate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    plain,
    print_json,
    progress_bar,
    say,
    write_file,
)
from evalhub.cli.options import (
    AsJson,
    InFile,
)
from evalhub.workspace import open_workspace

if TYPE_CHECKING:
    from evalhub.decisions.compare.results import Results
    from evalhub.decisions.gate.outcomes import Outcome
    from scoring.runs.models import Run

app = typer.Typer()

EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}


@app.command()
def gate(
    candidate: Annotated[str, typer.Argument(help="A run, an outputs file or a baseline file.")],
    baseline: Annotated[
        str | None, typer.Option(help="The same, or the name that a run is pinned under.")
    ] = None,
    model: InFile = None,
    baseline_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of a baseline file's models.")
    ] = None,
    as_json: AsJson = False,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the result as JUnit XML.")
    ] = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the result as Markdown.")
    ] = None,
) -> None:
    """Say whether a candidate may ship. Exits with 0 for yes, 1 for no, 3 if inconclusive."""
    from evalhub.decisions.gate import summaries

    outcome = _outcome(candidate, model, baseline, baseline_model)
    if junit:
        write_file(junit, summaries.junit(outcome))
    if markdown:
        write_file(markdown, summaries.markdown(outcome))
    if as_json:
        print_json(outcome.as_json())
    else:
        print(plain(f"{outcome.headline}."))
        for heading, sentences in outcome.sections:
            print(plain("\n  - ".join([f"\n{heading}:", *sentences])))
    raise typer.Exit(EXIT_STATUS[outcome.verdict])


def _outcome(
    candidate: str, model: str | None, baseline: str | None, baseline_model: str | None
) -> "Outcome":
    from evalhub.decisions.gate.files import policy_baseline
    from evalhub.decisions.gate.policy import load_policy
    from evalhub.decisions.gate.rules import decide

    policy = load_policy()
    theirs = (
        results_in(baseline, baseline_model, "--baseline-model") if baseline is not None else None
    )
    if ours := results_in(candidate, model, "--model"):
        against = theirs or (policy_baseline(policy) if baseline is None else baseline)
        if not isinstance(against, str):
            return decide(ours, against, policy)
        run = scored_run(against)
        from evalhub.decisions.gate.running import results_of

        return decide(ours, results_of(run, policy), policy)
    run = scored_run(candidate)
    from evalhub.decisions.gate.running import gate_run, outcome_of

    say(f"Gating run {run.pk}.")
    return outcome_of(gate_run(run, baseline=theirs or baseline, by=ACTOR))


def results_in(reference: str, model: str | None, option: str) -> "Results | None":
    """None if the reference names no file."""
    from evalhub.decisions.gate.files import as_file, read_model

    if (path := as_file(reference)) is None:
        return None
    with progress_bar("Scoring") as progress:
        return read_model(path, model, option, progress)


def scored_run(reference: str) -> "Run":
    open_workspace()
    from evalhub.decisions.compare.stored import finish_scoring
    from evalhub.decisions.gate.baselines import find_run

    run = find_run(reference)
    with progress_bar("Scoring") as progress:
        finish_scoring(run.outputs.all(), progress)
    return run
