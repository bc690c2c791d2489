"""`evalhub screen`, `gate` and `baseline`. Given files alone, they need no workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalhub.cli import comparing
from evalhub.cli.console import (
    ACTOR,
    AsJson,
    group,
    plain,
    print_bytes,
    print_json,
    print_table,
    progress_bar,
    say,
    write_file,
)
from evalhub.cli.transfer import exports
from evalhub.workspace import open_workspace

if TYPE_CHECKING:
    from evalhub.decisions.compare.results import Results
    from evalhub.decisions.gate.outcomes import Outcome
    from evalhub.decisions.gate.policy import Screen
    from scoring.runs.models import Run

app = typer.Typer()
app.add_typer(comparing.app)
baselines = group(app, "baseline", "Pin the runs that candidates are held against.")

EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}
RunName = Annotated[str, typer.Argument(metavar="RUN", help="An id, alias or snapshot.")]
InFile = Annotated[str | None, typer.Option(metavar="NAME", help="Which of a file's models.")]
ToFile = Annotated[Path | None, typer.Option(metavar="FILE")]


@app.command()
def gate(
    candidate: Annotated[str, typer.Argument(help="A run, an outputs file or a baseline file.")],
    baseline: Annotated[
        str | None, typer.Option(help="The same, or the name that a run is pinned under.")
    ] = None,
    model: InFile = None,
    baseline_model: InFile = None,
    as_json: AsJson = False,
    junit: ToFile = None,
    markdown: ToFile = None,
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
    theirs = _read(baseline, baseline_model, "--baseline-model") if baseline is not None else None
    if ours := _read(candidate, model, "--model"):
        against = theirs or (policy_baseline(policy) if baseline is None else baseline)
        if not isinstance(against, str):
            return decide(ours, against, policy)
        run = _scored_run(against)
        from evalhub.decisions.gate.running import results_of

        return decide(ours, results_of(run, policy), policy)
    run = _scored_run(candidate)
    from evalhub.decisions.gate.running import gate_run, outcome_of

    say(f"Gating run {run.pk}.")
    return outcome_of(gate_run(run, baseline=theirs or baseline, by=ACTOR))


def _read(reference: str, model: str | None, option: str) -> "Results | None":
    """None if the reference names no file."""
    from evalhub.decisions.gate.files import as_file, read_model

    if (path := as_file(reference)) is None:
        return None
    with progress_bar("Scoring") as progress:
        return read_model(path, model, option, progress)


def _run(reference: str) -> "Run":
    open_workspace()
    from evalhub.decisions.gate.baselines import find_run

    return find_run(reference)


def _scored_run(reference: str) -> "Run":
    run = _run(reference)
    from evalhub.decisions.compare.stored import finish_scoring

    with progress_bar("Scoring") as progress:
        finish_scoring(run.outputs.all(), progress)
    return run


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
    results = _read(candidate, model, "--model") or _screening_run(candidate, policy)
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


@baselines.command("pin")
def pin_baseline(
    run: RunName, name: Annotated[str, typer.Option(help="What to call it.")] = "production"
) -> None:
    """Pin a run under a name. The name's earlier pins stay as its history."""
    found = _run(run)
    from evalhub.decisions.gate.baselines import pin

    say(f"“{pin(found, name, by=ACTOR).name}” is {found.model}, run {found.pk}.")


@baselines.command("list")
def list_baselines(as_json: AsJson = False) -> None:
    """Every pin, the newest first."""
    open_workspace()
    from evalhub.decisions.gate.baselines import current_pins, history

    current, keys = set(current_pins()), ("name", "run", "model", "current", "by", "pinned_at")
    rows = [
        (p.name, p.run_id, p.run.model, p in current, p.by, p.created_at.isoformat("T", "seconds"))
        for p in history()
    ]
    if as_json:
        return print_json([dict(zip(keys, row, strict=True)) for row in rows])
    return print_table(keys, rows)


@exports.command("baseline")
def export_baseline(run: RunName) -> None:
    """Print a run's scores by case, without prompts, for `evalhub gate --baseline FILE`."""
    found = _scored_run(run)
    from evalhub.decisions.gate import running

    print_bytes(running.export_baseline(found, by=ACTOR))
