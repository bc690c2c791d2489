"""The `evalhub set` commands that generate cases."""

from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    progress_bar,
    say,
)
from evalhub.cli.options import (
    Draft,
    Scenes,
    Seed,
    read_scenes,
)
from evalhub.workspace import open_workspace

app = typer.Typer()


@app.command()
def generate(
    name: Draft,
    count: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="How many.")],
    seed: Seed = None,
    templates: Scenes = None,
    private: Annotated[int, typer.Option(min=0, max=100, help="Percent to keep private.")] = 0,
) -> None:
    """Add generated cases to the draft."""
    open_workspace()
    from scoring.evalsets.generating import add_probes

    scenes = read_scenes(templates)
    say(add_probes(count, set_name=name, seed=seed, templates=scenes, private_share=private / 100))


@app.command()
def fill(
    name: Draft,
    cell: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...", help="The cell's tags.")],
    seed: Seed = None,
) -> None:
    """Generate cases until a thin cell of the draft has 20."""
    open_workspace()
    from scoring.evalsets.browsing import read_tags
    from scoring.evalsets.generating import fill_cell

    say(fill_cell(name, read_tags(cell), seed=seed))


@app.command()
def rotate(
    name: Draft,
    bridge: Annotated[
        int, typer.Option(min=0, max=99, help="Percent of the generated cases that stays.")
    ] = 20,
    seed: Seed = None,
    templates: Scenes = None,
) -> None:
    """Draft next quarter's version, with fresh generated cases."""
    open_workspace()
    from scoring.evalsets import rotation

    scenes = read_scenes(templates)
    with progress_bar("Generating") as progress:
        done = rotation.rotate(
            name, by=ACTOR, bridge=bridge / 100, seed=seed, templates=scenes, progress=progress
        )
    say(done)
