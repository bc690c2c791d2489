"""`evalhub failures`."""

from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    group,
    print_json,
    print_table,
    say,
)
from evalhub.cli.options import (
    AsJson,
    SetName,
)
from evalhub.workspace import open_workspace
from scoring.names import counted

app = typer.Typer()
commands = group(app, "failures", "Work the failure queue.")

Ids = Annotated[
    list[int],
    typer.Argument(metavar="ID...", min=0, max=2**53, help="From `evalhub failures list`."),
]


@commands.command("list")
def list_failures(
    as_json: AsJson = False,
    state: Annotated[
        str, typer.Option(metavar="open|suspected|promoted|dismissed", help="Which to list.")
    ] = "open",
    reason: Annotated[str, typer.Option(help="A check's name, `flag` or `lowest`.")] = "",
    model: Annotated[str, typer.Option(metavar="NAME", help="Only this model's.")] = "",
    dimension: Annotated[
        str, typer.Option(metavar="NAME", help="Only those rated lowest on it.")
    ] = "",
) -> None:
    """List the failures that wait for a decision."""
    open_workspace()
    from annotation.triage import queue

    if state not in queue.TABS:
        raise typer.BadParameter(f"Choose from {', '.join(queue.TABS)}.", param_hint="--state")
    rows = queue.listing(queue.Filter(state, reason, model, dimension).failures())
    if as_json:
        print_json(rows)
    elif rows:
        lines = ([row["id"], row["case"], row["model"], "; ".join(row["reasons"])] for row in rows)
        print_table(["id", "case", "model", "reasons"], lines)
    else:
        say(f"No failure is {state}.")


@commands.command()
def promote(
    ids: Ids, set_name: SetName, note: Annotated[str, typer.Option(help="Why keep it?")] = ""
) -> None:
    """Add their cases to a set's draft, as regression cases."""
    open_workspace()
    from annotation.triage import promotion

    draft = promotion.promote(ids, set_name=set_name, by=ACTOR, note=note)
    say(f"Promoted {counted(len(set(ids)), 'failure')} to the draft of “{draft.eval_set}”.")


@commands.command()
def dismiss(ids: Ids, reason: Annotated[str, typer.Option(help="For the record.")]) -> None:
    """Take failures out of the queue, with a reason."""
    open_workspace()
    from annotation.triage import queue

    say(f"Dismissed {counted(queue.dismiss(ids, note=reason, by=ACTOR), 'failure')}.")


@commands.command()
def undo(ids: Ids) -> None:
    """Take back a dismissal, or an unpublished promotion."""
    open_workspace()
    from annotation.triage import promotion

    say(f"Put {counted(promotion.undo(ids), 'failure')} back in the queue.")


@commands.command()
def review(ids: Ids) -> None:
    """Send suspected failures to blind review."""
    open_workspace()
    from annotation.triage import queue

    say(f"Sent {counted(queue.send_to_review(ids), 'output')} to blind review.")
