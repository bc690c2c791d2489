"""`evalhub demo`."""

from typing import Annotated

import typer

from evalhub.cli.console import (
    say,
)
from evalhub.cli.options import (
    Port,
)

app = typer.Typer()


@app.command()
def demo(
    port: Port = 8000,
    reset: Annotated[bool, typer.Option("--reset", help="Start again from a fresh demo.")] = False,
) -> None:
    """Serve a simulated workspace, kept apart from real data."""
    from evalhub import serving
    from evalhub.demo import enter_demo

    url = serving.claim_address("127.0.0.1", port)
    sign_in = enter_demo(reset=reset)
    say("The demo's models, reviewers and judges are all simulated. Sign in with this link:")
    print(url + sign_in, flush=True)
    serving.serve("127.0.0.1", port)
