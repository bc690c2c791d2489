"""`evalhub judge`, and `evalhub judges` for prompts and check-ups."""

import io
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    AsJson,
    StudyName,
    group,
    print_bytes,
    print_json,
    print_table,
    progress_bar,
    say,
    with_interval,
)
from evalhub.workspace import open_workspace
from scoring.errors import BadInput
from scoring.names import counted

if TYPE_CHECKING:
    from annotation.audit.judging import Order
    from scoring.judges.models import Judging

app = typer.Typer()
commands = group(app, "judges", "Tune judges' prompts, and give them a check-up.")


class Only(StrEnum):
    sample = "sample"
    working = "working"
    held_out = "held-out"


JudgeName = Annotated[str, typer.Option("--judge", metavar="NAME")]
Version = Annotated[
    int | None, typer.Option("--prompt", min=1, metavar="N", help="Default: the version in use.")
]
MaxCost = Annotated[float | None, typer.Option(metavar="USD", help="Stop before spending more.")]
Estimate = Annotated[
    bool, typer.Option("--estimate", help="Print the cost estimate, and make no call.")
]


@app.command()
def judge(
    study: StudyName,
    judge: JudgeName,
    only: Annotated[
        Only | None, typer.Option(help="People's sample, or one half of what they rated.")
    ] = None,
    version: Version = None,
    max_cost: MaxCost = None,
    estimate: Estimate = False,
    as_json: AsJson = False,
) -> None:
    """Have a judge rate a study's outputs, or vote on its pairs. Repeat it to resume."""
    order = _plan(study, judge, only.name if only else "all", version, estimate, as_json)
    judging = _work(order, max_cost)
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
    _leave(judging)


@commands.command()
def checkup(
    study: StudyName,
    judge: JudgeName,
    version: Version = None,
    max_cost: MaxCost = None,
    estimate: Estimate = False,
    as_json: AsJson = False,
) -> None:
    """Damage a study's good drawings, and see how often a judge notices."""
    judging = _work(_plan(study, judge, "checkup", version, estimate, as_json), max_cost)
    from scoring.judges.noticing import findings_of

    found = findings_of(judging)
    say(f"{found.sentence}.")
    if as_json:
        print_json(found.as_json())
    else:
        rates = {f"{r.damage.label}: lower": r.lower for r in [*found.reactions, found.by_chance]}
        rates |= {"Asked again: the same score": found.repeats}
        rates |= {"Top marks asked for: higher": found.swayed}
        rows = [(name, f"{r.hits}/{r.n}", with_interval(r.share)) for name, r in rates.items()]
        print_table(("what", "count", "rate (95% interval)"), rows)
    _leave(judging)


@commands.command()
def prompt(
    judge: str,
    version: Version = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save this text as a version on trial.")
    ] = None,
    use: Annotated[bool, typer.Option("--use", help="Put it in use, and end the tuning.")] = False,
) -> None:
    """Print a version of a judge's prompt, save a new one, or put one in use."""
    open_workspace()
    from django.conf import settings

    from scoring.judges import prompts
    from scoring.providers.config import load_config

    load_config(settings.WORKSPACE).judge(judge)
    if save:
        chosen = prompts.save_prompt(judge, _read(save, 4 * prompts.MAX_CHARACTERS), by=ACTOR)
    else:
        chosen = prompts.find_prompt(judge, version)
    if use:
        prompts.put_in_use(chosen, by=ACTOR)
    say(
        ", ".join(
            f"{each} is {each.get_state_display().lower()}" for each in prompts.versions(judge)
        )
    )
    if not (save or use):
        print_bytes([f"{chosen.text}\n".encode()])


def _read(path: Path, most_bytes: int) -> str:
    from scoring.formats.decoding import open_text

    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise BadInput(f"Can't read {path}: {error.strerror}.") from error
    if len(data) > most_bytes:
        raise BadInput(f"{path} is too long for a judge's prompt.")
    return open_text(io.BytesIO(data), errors="replace").read()


def _plan(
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


def _work(order: "Order", max_cost: float | None) -> "Judging":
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


def _leave(judging: "Judging") -> None:
    if judging.job and judging.is_stopped:
        say(f"{judging.job.error or 'It was cancelled.'} The same command resumes.")
    if judging.is_stopped or judging.errors:
        raise typer.Exit(1)
