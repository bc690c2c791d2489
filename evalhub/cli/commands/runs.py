"""`evalhub runs`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

from evalhub.cli.console import (
    ACTOR,
    plain,
    print_json,
    print_rows,
    progress_bar,
    say,
)
from evalhub.cli.options import (
    AsJson,
    MaxCost,
    RunNumber,
)
from evalhub.workspace import open_workspace
from scoring.errors import BadInput
from scoring.names import counted

if TYPE_CHECKING:
    from scoring.runs.models import Run

app = typer.Typer()
commands = typer.Typer(rich_markup_mode=None)
app.add_typer(commands, name="runs")


@commands.callback(invoke_without_command=True)
def by_default(context: typer.Context, as_json: AsJson = False) -> None:
    """List, resume and cancel runs."""
    if context.invoked_subcommand is None:
        list_runs(as_json)


@commands.command("list")
def list_runs(as_json: AsJson = False) -> None:
    """List runs, made here or imported, the newest first."""
    open_workspace()
    from scoring.runs.models import Run

    rows = [_facts(each) for each in Run.objects.listed()]
    if as_json:
        print_json(rows)
    elif rows:
        print_rows(list(rows[0]), (list(row.values()) for row in rows), as_json)
    else:
        say("There is no run yet. `evalhub run` makes one.")


@commands.command()
def resume(number: RunNumber, max_cost: MaxCost = None, as_json: AsJson = False) -> None:
    """Make the calls that a run lacks, failed ones too, and wait."""
    open_workspace()
    from scoring.runs import launching

    found = launching.find_run(number)
    with waiting(found.alias) as watch:
        ended = launching.resume_now(found, by=ACTOR, watch=watch, spending_cap=max_cost)
    report([ended], as_json)


@commands.command()
def keep(number: RunNumber, as_json: AsJson = False) -> None:
    """End a stopped run with the outputs that it has. The others count as errors."""
    open_workspace()
    from scoring.jobs.running import run_here
    from scoring.runs import launching

    found = launching.find_run(number)
    with waiting("Scoring") as watch:
        run_here(lambda: launching.settle(found, by=ACTOR).launch.job, watch)
    report([launching.find_run(number)], as_json)


@commands.command()
def cancel(number: RunNumber) -> None:
    """Stop a run. What it has is kept, and it can be resumed."""
    open_workspace()
    from scoring.runs import launching

    found = launching.find_run(number)
    if not found.launch.job.is_active:
        raise BadInput(f"Run {number} is not under way: it is {found.launch.state}.")
    launching.cancel(found)
    say(f"Cancelled run {number}.")


@contextmanager
def waiting(label: str) -> Iterator[Callable[[float], None]]:
    try:
        with progress_bar(plain(label)) as watch:
            yield watch
    except KeyboardInterrupt:
        say("Interrupted. The replies so far are kept, and `evalhub runs resume` goes on.")
        raise


def _facts(run: "Run") -> dict[str, Any]:
    launch = getattr(run, "launch", None)
    return {
        "run": run.pk,
        "state": launch.state if launch else "imported",
        "alias": run.alias or None,
        "model": run.model,
        "set": str(run.set_version) if run.set_version else None,
        "template": run.template or None,
        "outputs": run.size,
        "errors": run.errors,
    }


def report(ended: list["Run"], as_json: bool) -> None:
    from scoring.runs.summary import spending, summary_of

    reports = []
    for each in ended:
        launch, summary = each.launch, summary_of(each.launch)
        paid = launch.calls_since_start
        job, cut_off = launch.job, summary["finishes"]["truncated"]
        extra = {"missing": launch.missing, "stopped": job.error or None, "calls_made": paid}
        reports.append(_facts(each) | extra | summary)
        if not as_json:
            print(
                f"Run {each.pk} is {launch.state}: {counted(each.size, 'output')} of "
                f"{launch.calls:,}, {cut_off:,} cut off by the token cap, "
                f"{counted(each.errors, 'error')}. {counted(paid, 'call')} made now; "
                f"in all, {spending(summary)}."
            )
        _advise(each, summary)
    if as_json:
        print_json(reports)
    if any(each.launch.can_resume for each in ended):
        raise typer.Exit(1)


def _advise(run: "Run", summary: dict[str, Any]) -> None:
    from scoring.evalsets.cases import is_private

    launch = run.launch
    if refused := summary["refused_parameters"]:
        say(f"{run.alias} refuses {', '.join(refused)}. The run's page shows what was sent.")
    for failed in run.failed_calls.select_related("case", "call").order_by("pk")[:3]:
        if is_private(failed.case_id):  # This ends up in CI logs, and a message may quote the case.
            say(f"A private case: {failed.call.failure}. The run's page has the message.")
        else:
            say(f"{failed.case.name}: {failed.call.failure}: {failed.call.message}")
    for sentence in filter(None, (launch.job.error, launch.job.result.get("said"))):
        say(sentence)
    if launch.can_resume:
        lacks = f"makes the {counted(launch.missing, 'call')} that it lacks"
        say(f"`evalhub runs resume {run.pk}` {lacks if launch.missing else 'finishes it'}.")
