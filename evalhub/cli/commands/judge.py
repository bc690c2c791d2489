"""`evalhub judge`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    print_json,
    progress_bar,
    say,
)
from evalhub.cli.options import (
    AsJson,
    Estimate,
    JudgeName,
    MaxCost,
    PromptVersion,
    StudyName,
)
from evalhub.workspace import open_workspace
from scoring.names import counted

if TYPE_CHECKING:
    from annotation.audit.judging import Order
    from scoring.judges.models import Judging

app = typer.Typer()


class Only(StrEnum):
    sample = "sample"
    working = "working"
    held_out = "held-out"


@app.command()
def judge(
    study: StudyName,
    judge: JudgeName,
    only: Annotated[
        Only | None, typer.Option(help="People's sample, or one half of what they rated.")
    ] = None,
    version: PromptVersion = None,
    max_cost: MaxCost = None,
    estimate: Estimate = False,
    as_json: AsJson = False,
) -> None:
    """Have a judge rate a study's outputs, or vote on its pairs. Repeat it to resume."""
    order = planned(study, judge, only.name if only else "all", version, estimate, as_json)
    judging = carry_out(order, max_cost)
    from scoring.judges.costs import spent_on
    from scoring.judges.errors import count_errors, first_reason
    from scoring.judges.wording import in_words

    rater, spent = judging.setup.rater.name, spent_on(judging)
    classes = count_errors(order.study.pk).get(rater, {}) if judging.errors else {}
    say(f"“{rater}” answered for {counted(judging.answered, order.noun)} ({spent}).")
    if classes:
        why = first_reason(judging)
        detail = f"The first: {why}" if why else "The judging's page lists them."
        say(f"It has {in_words(classes)}, which a repeat tries again. {detail}")
    if as_json:
        counts = {"answered": judging.answered, "errors": judging.errors, "calls": spent.calls}
        cost = None if spent.unpriced else spent.usd
        print_json({"rater": rater, **counts, "error_classes": classes, "cost_usd": cost})
    exit_if_unfinished(judging)


def planned(
    study: str, judge: str, scope: str, version: int | None, estimate: bool, as_json: bool
) -> "Order":
    open_workspace()
    from annotation.audit.judging import plan
    from annotation.audit.scopes import Scope
    from annotation.studies.lifecycle import find_study

    order = plan(find_study(study), judge, scope=Scope(scope), version=version)
    say(f"{order.left:,} of {counted(order.total, order.noun)} to do. {order.forecast.sentence}.")
    if order.warning:
        say(order.warning)
    if estimate:
        if as_json:
            print_json(vars(order.forecast))
        raise typer.Exit
    return order


def carry_out(order: "Order", max_cost: float | None) -> "Judging":
    from annotation.audit.judging import start
    from scoring.jobs.models import Job
    from scoring.jobs.running import run_here
    from scoring.judges.models import Judging
    from scoring.providers.connection import read_key

    if order.left:
        read_key(order.model.provider)  # A missing key is bad input, and no failed job.

    def make() -> Job:
        return Job.objects.get(pk=start(order, max_cost_usd=max_cost, by=ACTOR).job_id or 0)

    with progress_bar("Judging") as advance:
        job = run_here(make, advance)
    return Judging.objects.get(job=job)


def exit_if_unfinished(judging: "Judging") -> None:
    if judging.job and judging.is_stopped:
        say(f"{judging.job.error or 'It was cancelled.'} The same command resumes.")
    if judging.is_stopped or judging.errors:
        raise typer.Exit(1)
