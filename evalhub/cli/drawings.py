"""`evalhub score` and `evalhub probes`. Neither needs a workspace."""

import json
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from evalhub.cli.console import AsJson, plain, print_bytes, print_table, progress_bar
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
        Path | None, typer.Option(metavar="DIR", help="Write DIR/1.png, ...")
    ] = None,
    portability: Annotated[
        bool, typer.Option("--portability", help="Also draw with CairoSVG.")
    ] = False,
    renderer: Renderer = Renderer.resvg,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes; by default, one a core.")
    ] = None,
) -> None:
    """A seven-line scorecard for each drawing, and the checks of each text case."""
    from scoring.formats.outputs import read_outputs
    from scoring.svg.scorecard.batch import Task, score_all
    from scoring.text.card import text_card

    # A first pass refuses a bad file before anything is printed.
    total = sum(1 for _ in read_outputs(file, need_prompts=False))
    if render_to:
        try:
            render_to.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Can't write to {render_to}: {error.strerror}.") from error
    waiting: deque[dict[str, Any]] = deque()  # In the file's order. Text is checked at once.

    def tasks() -> Iterator[Task]:
        for number, row in enumerate(read_outputs(file, need_prompts=False), 1):
            names = {"case": row.case, "model": row.model}
            if row.kind == "text":
                waiting.append(names | text_card(row.output, row.expect))
            else:
                waiting.append(names)
                yield Task(row.output, row.expect, render_to and render_to / f"{number}.png")

    def results() -> Iterator[dict[str, Any]]:
        cards = score_all(
            tasks(), workers=workers, portability=portability, renderer=renderer.value
        )
        for card in cards:
            while "checks" in waiting[0]:
                yield waiting.popleft()
            yield waiting.popleft() | card.as_json()
        yield from waiting

    def reporting() -> Iterator[dict[str, Any]]:
        with progress_bar("Scoring") as progress:
            for done, result in enumerate(results(), 1):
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
    table = [
        [plain(case), model, *(marks.get(k, "-") for k in keys)] for case, model, marks in rows
    ]
    return print_table(["case", "model", *keys], [*table, ["passed/measured", "", *passed]])


@app.command()
def probes(
    count: Annotated[int, typer.Option()],
    seed: Annotated[int, typer.Option()],
    templates: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(metavar="FILE", help="Scene templates of your own."),
    ] = None,
) -> None:
    """Print generated cases, as JSON Lines."""
    from scoring.probes.generate import generate

    cases = generate(count, seed, templates.read() if templates else None)
    print_bytes(f"{json.dumps(case)}\n".encode() for case in cases)
