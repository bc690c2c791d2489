"""Results go to standard output; progress and messages go to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from evalhub.figures import figure
from scoring.errors import BadInput

if TYPE_CHECKING:
    from scoring.stats.estimates import Estimate

ACTOR = "the command line"  # Who the record names for what a command did.


def group(parent: typer.Typer, name: str, help: str) -> typer.Typer:
    commands = typer.Typer(help=help, no_args_is_help=True, rich_markup_mode=None)
    parent.add_typer(commands, name=name)
    return commands


def say(message: object) -> None:
    print(plain(str(message)), file=sys.stderr)


def plain(text: str) -> str:
    """Models' text can't move the cursor or recolour the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in text)


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_bytes(chunks: Iterable[bytes]) -> None:
    sys.stdout.buffer.writelines(chunks)
    sys.stdout.buffer.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[plain(str(cell)).replace("\n", " ") for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def print_rows(fields: Sequence[str], rows: Iterable[Sequence[object]], as_json: bool) -> None:
    if as_json:
        print_json([dict(zip(fields, row, strict=True)) for row in rows])
    else:
        print_table(fields, (["-" if cell is None else cell for cell in row] for row in rows))


def with_interval(found: "Estimate") -> str:
    if found.value is None:
        return "undefined" if "undefined" in (found.why or "") else "no data"
    ends = f" ({found.interval[0]:.2f} to {found.interval[1]:.2f})" if found.interval else ""
    return figure(found.value) + ends


def write_file(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Can't write {path}: {error.strerror}.") from error
    say(f"Wrote {path}.")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Takes the share done. Shown only in a terminal."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)
