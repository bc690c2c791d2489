"""`evalhub probes`."""

import json
from typing import Annotated

import typer

from evalhub.cli.console import (
    print_bytes,
)
from evalhub.cli.options import (
    Scenes,
    read_scenes,
)

app = typer.Typer()


@app.command()
def probes(
    count: Annotated[int, typer.Option(metavar="N", help="How many.")],
    seed: Annotated[int, typer.Option(metavar="S", help="It gives the same cases everywhere.")],
    templates: Scenes = None,
) -> None:
    """Print generated cases, as JSON Lines.

    Anyone who guesses the seed can make the same cases. For cases that are to be private, use
    `evalhub set generate --private`.
    """
    from scoring.probes.generate import generate

    cases = generate(count, seed, read_scenes(templates))
    print_bytes(f"{json.dumps(case)}\n".encode() for case in cases)
