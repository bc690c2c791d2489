"""`evalhub set`."""

from typing import Annotated

import typer

from evalhub.cli.console import ACTOR, AsJson, group, print_json, print_table, say
from evalhub.workspace import open_workspace
from scoring.names import counted

app = typer.Typer()
commands = group(app, "set", "Publish, list and compare versions of eval sets.")
Reference = Annotated[str, typer.Argument(metavar="NAME[@N]")]


@commands.command()
def publish(name: str, as_json: AsJson = False) -> None:
    """Freeze the draft as the next version."""
    open_workspace()
    from scoring.evalsets import drafts

    version = drafts.publish(name, by=ACTOR)
    cases = version.members.count()
    if as_json:
        print_json({"version": version.number, "hash": version.hash, "cases": cases})
    else:
        print(f"Published {version}: {counted(cases, 'case')}, hash {version.hash}")


@commands.command("list")
def list_versions(
    name: Annotated[str | None, typer.Argument()] = None, as_json: AsJson = False
) -> None:
    """Every version of one set, or of all."""
    open_workspace()
    from scoring.evalsets import versions

    found = versions.with_sizes(versions.find_set(name) if name else None)
    fields = ("set", "version", "cases", "hash")
    rows = [(v.eval_set.name, v.number, v.size, v.hash or None) for v in found]
    if as_json:
        print_json([dict(zip(fields, row, strict=True)) for row in rows])
    else:
        print_table(fields, ((s, number or "draft", n, hash or "") for s, number, n, hash in rows))


@commands.command()
def diff(old: Reference, new: Reference, as_json: AsJson = False) -> None:
    """What differs between two versions. NAME@draft is the draft."""
    open_workspace()
    from scoring.evalsets import versions

    changes = versions.diff(versions.find_version(old), versions.find_version(new))
    if as_json:
        print_json([{"case": change.name, "change": change.what} for change in changes])
    elif changes:
        print_table(["case", "change"], ((change.name, change.what) for change in changes))
    else:
        say("They are the same.")
