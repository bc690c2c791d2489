"""`evalhub collect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evalhub.cli.console import (
    ACTOR,
    plain,
    print_json,
    print_table,
    progress_bar,
    say,
)
from evalhub.cli.options import (
    AsJson,
)
from evalhub.workspace import open_workspace
from scoring.errors import BadInput
from scoring.names import counted

if TYPE_CHECKING:
    from scoring.traffic.collection import Collection

app = typer.Typer()

SHOWN = 10


def _column(help: str) -> Any:
    return typer.Option(metavar="COLUMN", help=help)


@app.command()
def collect(
    file: Annotated[Path, typer.Argument(help="A table of requests, or a benchmark's file.")],
    set_name: Annotated[
        str | None, typer.Option("--set", metavar="NAME", help="The set that --accept adds to.")
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Add the cases to the set's draft.")
    ] = False,
    input: Annotated[str | None, _column("The request, or a chat.")] = None,
    expected: Annotated[str | None, _column("The expected output.")] = None,
    check: Annotated[
        str | None,
        typer.Option(
            help="What the expected output becomes: basis, exact, number or another check."
        ),
    ] = None,
    basis: Annotated[str | None, _column("What raters judge by.")] = None,
    scenario: Annotated[str | None, _column("The groups that the sample covers.")] = None,
    name: Annotated[str | None, _column("The case's name.")] = None,
    choices: Annotated[
        list[str] | None, _column("A list of options; or repeat it for each.")
    ] = None,
    tag: Annotated[list[str] | None, _column("Keep it as a tag. Repeat it for more.")] = None,
    kind: Annotated[
        str | None, typer.Option(metavar="text|svg", help="What the cases ask for.")
    ] = None,
    header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Without one, columns go by number.")
    ] = None,
    first_index: Annotated[int | None, typer.Option(help="The first choice's number.")] = None,
    size: Annotated[int, typer.Option(help="Cases to draw.")] = 200,
    seed: Annotated[int, typer.Option(metavar="S", help="The sample's seed.")] = 42,
    even: Annotated[bool, typer.Option("--even", help="Equal shares for scenarios.")] = False,
    pattern: Annotated[
        list[str] | None, typer.Option(metavar="NAME=REGEX", help="Mask this too.")
    ] = None,
    whole: Annotated[
        bool, typer.Option("--whole", help="A benchmark: every row, and nothing masked.")
    ] = False,
    private: Annotated[bool, typer.Option("--private", help="Keep the cases private.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make cases from a masked sample of a log's requests.

    Without --accept, it only shows them. Columns that aren't given are guessed. Give "" for one
    that should stay unused.
    """
    from scoring.traffic.collect import collect
    from scoring.traffic.options import Options, read_patterns
    from scoring.traffic.suggest import suggest_mapping

    if accept and not set_name:
        raise BadInput("Say which set takes the cases, with --set.")
    given: dict[str, Any] = {"input": input, "expected": expected, "check": check, "basis": basis}
    given |= {"scenario": scenario, "name": name, "kind": kind, "header": header}
    given |= {"first_index": first_index}
    given |= {key: list(filter(None, v)) for key, v in (("choices", choices), ("tags", tag)) if v}
    guess = suggest_mapping(file)
    mapping = guess.corrected({key: value for key, value in given.items() if value is not None})
    options = Options(mapping, size, seed, read_patterns(pattern or []), even, whole)
    with progress_bar("Collecting") as progress:
        found = collect(file, options, progress)
    if as_json:
        print_json({"options": options.to_json(), **found.to_json()})
    else:
        used = ", ".join(
            f"{key} {' + '.join(value) if isinstance(value, tuple) else value}"
            for key, value in vars(mapping).items()
            if value and value is not True
        )
        print(plain(f"Mapping: {used}"))
        _print_preview(found, whole=whole)
    if guess.whole and not whole:
        say("This looks like a benchmark's file. --whole takes every row as it is.")
    if not (accept and set_name):
        return say("Nothing is stored. The same command with --set NAME --accept stores these.")
    open_workspace()
    from scoring.evalsets import collecting

    terms = {"whole": whole, "private": private}
    return say(collecting.accept(found.cases, set_name=set_name, by=ACTOR, **terms))


def _print_preview(found: "Collection", *, whole: bool) -> None:
    print(
        f"{counted(len(found.cases), 'case')} from {counted(found.rows, 'row')}: "
        f"{found.distinct:,} distinct, {found.exact_duplicates:,} exact and "
        f"{found.near_duplicates:,} near duplicates, {found.empty:,} empty."
    )
    if found.unchecked:
        print(f"{counted(found.unchecked, 'expected output')} became a note, not a check.")
    if not found.masked:
        print("A file taken whole is not masked." if whole else "Nothing was found to mask.")
    tables: dict[tuple[str, ...], list[Any]] = {
        ("masked", "times", "example"): [(m.kind, m.count, m.examples[0]) for m in found.masked],
        ("rows merged", "wordings", "request"): [
            (m.rows, m.wordings, m.examples[0][-80:]) for m in found.merged[:SHOWN]
        ],
        ("scenario", "rows", "distinct", "sampled"): [
            (s.name, s.rows, s.distinct, s.sampled) for s in found.scenarios[:50] if s.name
        ],
        ("first cases (--json has all)", "prompt"): [
            (case.case, case.prompt[:80]) for case in found.cases[:SHOWN]
        ],
    }
    for header, rows in tables.items():
        if rows:
            print()
            print_table(header, rows)
