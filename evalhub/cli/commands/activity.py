"""`evalhub activity`."""

from typing import Annotated

import typer

from evalhub.cli.console import (
    print_json,
    print_table,
)
from evalhub.cli.options import (
    AsJson,
)
from evalhub.workspace import open_workspace

app = typer.Typer()


@app.command()
def activity(
    by: Annotated[str, typer.Option(metavar="NAME", help="Only what this person did.")] = "",
    action: Annotated[str, typer.Option(help="Only this, such as “published”.")] = "",
    limit: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="Show at most so many.")
    ] = 50,
    as_json: AsJson = False,
) -> None:
    """Show who did what, the newest first."""
    open_workspace()
    from scoring.activity.log import entries

    found = entries(by=by, action=action)[:limit]
    if as_json:
        rows = found.values("at", "by", "action", "subject")
        print_json([{**row, "at": row["at"].isoformat()} for row in rows])
    else:
        lines = ((f"{e.at:%Y-%m-%d %H:%M}", e.by, f"{e.action} {e.subject}") for e in found)
        print_table(("when (UTC)", "who", "what"), lines)
