"""`evalhub run`, and the commands that list, resume and cancel runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evalhub.cli import judging
from evalhub.cli.console import (
    ACTOR,
    AnyStudy,
    AsJson,
    plain,
    print_json,
    print_table,
    progress_bar,
    say,
)
from evalhub.workspace import open_workspace
from scoring.errors import BadInput
from scoring.names import counted

if TYPE_CHECKING:
    from scoring.runs.models import Run
    from scoring.runs.plans import Plan

app = typer.Typer()
runs = typer.Typer(rich_markup_mode=None)
app.add_typer(runs, name="runs")
app.add_typer(judging.app)

Number = Annotated[int, typer.Argument(metavar="RUN")]
Cap = Annotated[
    float | None, typer.Option("--max-cost", metavar="USD", help="A run's spending cap.")
]


@app.command()
def run(
    set_name: Annotated[str, typer.Option("--set", metavar="NAME[@N]")],
    model: Annotated[str, typer.Option(metavar="ALIAS")],
    template: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeat it for a run with each.")
    ] = None,
    samples: Annotated[int, typer.Option(metavar="K", help="Calls for each case.")] = 1,
    study: AnyStudy = None,
    rubric: Annotated[
        str | None, typer.Option(metavar="NAME[@N]", help="The rubric of a new study.")
    ] = None,
    max_cost: Cap = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Use the provider's batches: cheaper, within a day.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Make new calls, whatever the cache holds.")
    ] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Print the cost estimate, and make no call.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Call a model on a set, score its outputs, and wait. Repeat the command to resume."""
    open_workspace()
    from annotation.studies.from_runs import into_study
    from scoring.runs import launching

    terms: dict[str, Any] = {"fresh": fresh, "batch": batch, "spending_cap": max_cost}
    plans = [
        launching.plan(set_name, model, template=name, samples=samples, **terms)
        for name in dict.fromkeys(template or [""])
    ]
    afterwards = into_study(study, rubric)
    forecasts = [_forecast(plan, needs_key=not estimate) for plan in plans]
    if estimate:
        if as_json:
            print_json(forecasts)
        else:
            print(plain("\n".join(forecast["sentence"] for forecast in forecasts)))
        return
    ended = []
    for plan, forecast in zip(plans, forecasts, strict=True):
        say(forecast["sentence"])
        with _interruptible(), progress_bar(plain(model)) as watch:
            ended.append(launching.run_now(plan, by=ACTOR, watch=watch, **afterwards))
    _report(ended, as_json)


@runs.callback(invoke_without_command=True)
def by_default(context: typer.Context, as_json: AsJson = False) -> None:
    """List, resume and cancel runs."""
    if context.invoked_subcommand is None:
        list_runs(as_json)


@runs.command("list")
def list_runs(as_json: AsJson = False) -> None:
    """Every run, made here or imported, the newest first."""
    open_workspace()
    from scoring.runs.models import Run

    rows = [_facts(each) for each in Run.objects.listed()]
    if as_json:
        return print_json(rows)
    if not rows:
        return say("There is no run yet. `evalhub run` makes one.")
    columns = ("run", "state", "alias", "model", "set", "template", "outputs", "errors")
    cells = (["-" if row[name] is None else row[name] for name in columns] for row in rows)
    return print_table(columns, cells)


@runs.command()
def resume(number: Number, max_cost: Cap = None, as_json: AsJson = False) -> None:
    """Make the calls that a run lacks, those that ended in an error too, and wait."""
    open_workspace()
    from scoring.runs import launching

    found = launching.find_run(number)
    with _interruptible(), progress_bar(plain(found.alias)) as watch:
        ended = launching.resume_now(found, by=ACTOR, watch=watch, spending_cap=max_cost)
    _report([ended], as_json)


@runs.command()
def keep(number: Number, as_json: AsJson = False) -> None:
    """End a stopped run with the outputs that it has. The others count as errors."""
    open_workspace()
    from scoring.jobs.running import run_here
    from scoring.runs import launching

    found = launching.find_run(number)
    with _interruptible(), progress_bar("Scoring") as watch:
        run_here(lambda: launching.settle(found, by=ACTOR).launch.job, watch)
    _report([launching.find_run(number)], as_json)


@runs.command()
def cancel(number: Number) -> None:
    """Stop a run. What it has is kept, and it can be resumed."""
    open_workspace()
    from scoring.runs import launching

    found = launching.find_run(number)
    if not found.launch.job.is_active:
        raise BadInput(f"Run {number} is not under way: it is {found.launch.state}.")
    launching.cancel(found)
    say(f"Cancelled run {number}.")


@contextmanager
def _interruptible() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. The replies so far are kept, and `evalhub runs resume` goes on.")
        raise


def _forecast(plan: "Plan", *, needs_key: bool) -> dict[str, Any]:
    from scoring.providers.connection import read_key
    from scoring.runs import launching
    from scoring.runs.summary import expected_cost

    found = launching.estimate(plan)
    cost = found.estimate
    if cost.calls and needs_key:
        read_key(plan.model.provider)
    if plan.never_asks_for_svg:
        say("No prompt asks for SVG, and these cases are drawings. Consider --template draw.")
    using = f" with {plan.template.name}" if plan.template.name else ""
    calls = f"{counted(cost.calls, 'call')} {expected_cost(cost)}" if cost.calls else "no call"
    cached = f"; {found.cached:,} from the cache" if found.cached else ""
    return {
        "template": plan.template.name or None,
        "calls": cost.calls,
        "cached": found.cached,
        "input_tokens": cost.input_tokens,
        "output_tokens": cost.output_tokens,
        "cost_usd": cost.cost_usd,
        "sentence": f"{plan.model.name} on {plan.version}{using}: {calls}{cached}.",
    }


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


def _report(ended: list["Run"], as_json: bool) -> None:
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
