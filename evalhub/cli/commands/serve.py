"""`evalhub serve`."""

from typing import Annotated

import typer

from evalhub.cli.console import (
    say,
)
from evalhub.cli.options import (
    Port,
)
from evalhub.workspace import home, open_workspace

app = typer.Typer()


@app.command()
def serve(
    port: Port = 8000,
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Serve the workspace, and do its background work."""
    from evalhub import serving

    url = serving.claim_address(host, port)
    open_workspace()
    from evalhub.accounts.people import invite_first_lead

    say(f"Serving {home()} at {url}")
    if link := invite_first_lead():
        say("This link works once, and creates the first lead:")
        print(url + link, flush=True)
    serving.serve(host, port)
