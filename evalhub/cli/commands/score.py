"""`evalhub score`."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from evalhub.cli.console import (
    print_table,
    progress_bar,
)
from evalhub.cli.options import (
    AsJson,
)
from scoring.errors import BadInput

app = typer.Typer()

MARKS = {"pass": "pass", "fail": "FAIL", "not_measured": "-"}


class Renderer(StrEnum):
    resvg = "resvg"
    cairosvg = "cairosvg"


@app.command()
def score(
    file: Annotated[Path, typer.Argument(help="An outputs file, an .svg or a folder.")],
    as_json: AsJson = False,
    render_to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write each row's picture, as DIR/1.png and so on."),
    ] = None,
    portability: Annotated[
        bool, typer.Option("--portability", help="Also draw with CairoSVG.")
    ] = False,
    renderer: Annotated[Renderer, typer.Option(help="What draws the pictures.")] = Renderer.resvg,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes; by default, one a core.")
    ] = None,
) -> None:
    """Score drawings on seven lines, and check text replies."""
    from scoring.formats.outputs import read_outputs
    from scoring.runs.file_scores import score_rows

    # A first pass refuses a bad file before anything is printed.
    total = sum(1 for _ in read_outputs(file, need_prompts=False))
    if render_to:
        try:
            render_to.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Can't write to {render_to}: {error.strerror}.") from error
    rows = read_outputs(file, need_prompts=False)
    cards = score_rows(
        rows, render_to, workers=workers, portability=portability, renderer=renderer.value
    )

    def reporting() -> Iterator[dict[str, Any]]:
        with progress_bar("Scoring") as progress:
            for done, result in enumerate(cards, 1):
                progress(done / total)
                yield result

    (_print_json_list if as_json else _print_cards)(reporting())


def _print_json_list(cards: Iterable[dict[str, Any]]) -> None:
    for place, card in enumerate(cards):
        sys.stdout.write((",\n " if place else "[") + json.dumps(card, allow_nan=False))
    print("]")


def _print_cards(cards: Iterable[dict[str, Any]]) -> None:
    rows, tally = [], Counter[tuple[str, str]]()
    for card in cards:
        lines = card.get("text_checks", card["lines"])
        marks = {key: MARKS[line["status"]] for key, line in lines.items()}
        if card["checks"]["portable"] is not None:
            marks["portable"] = MARKS["pass" if card["checks"]["portable"] else "fail"]
        rows.append((card["case"], card["model"], marks))
        tally.update(marks.items())
    if len(rows) == 1:
        whys = [[key, MARKS[line["status"]], line["why"]] for key, line in lines.items()]
        extra = (
            [["portable", marks["portable"], "CairoSVG against resvg."]]
            if "portable" in marks
            else []
        )
        return print_table(["line", "status", "why"], whys + extra)
    keys = list(dict.fromkeys(key for key, _ in tally))
    passed = [f"{tally[key, 'pass']}/{tally[key, 'pass'] + tally[key, 'FAIL']}" for key in keys]
    table = [[case, model, *(marks.get(k, "-") for k in keys)] for case, model, marks in rows]
    return print_table(["case", "model", *keys], [*table, ["passed/measured", "", *passed]])
