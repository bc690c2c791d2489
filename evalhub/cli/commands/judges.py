"""`evalhub judges`."""

import io
from pathlib import Path
from typing import Annotated

import typer

from evalhub.cli.commands.judge import carry_out, exit_if_unfinished, planned
from evalhub.cli.console import (
    ACTOR,
    group,
    print_bytes,
    print_json,
    print_table,
    say,
    with_interval,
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
from scoring.errors import BadInput

app = typer.Typer()
commands = group(app, "judges", "Tune judges' prompts, and give them a check-up.")


@commands.command()
def checkup(
    study: StudyName,
    judge: JudgeName,
    version: PromptVersion = None,
    max_cost: MaxCost = None,
    estimate: Estimate = False,
    as_json: AsJson = False,
) -> None:
    """See how often a judge notices damage to good drawings."""
    judging = carry_out(planned(study, judge, "checkup", version, estimate, as_json), max_cost)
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
    exit_if_unfinished(judging)


@commands.command()
def prompt(
    judge: Annotated[str, typer.Argument(metavar="NAME", help="A judge in evalhub.toml.")],
    version: PromptVersion = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save this text as a version on trial.")
    ] = None,
    use: Annotated[bool, typer.Option("--use", help="Put it in use, and end the tuning.")] = False,
) -> None:
    """Print a judge's prompt, save a version, or put one in use."""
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
