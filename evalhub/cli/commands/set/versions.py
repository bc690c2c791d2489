"""The `evalhub set` commands that publish, compare and move versions."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evalhub.cli.console import (
    ACTOR,
    print_json,
    print_table,
    progress_bar,
    say,
)
from evalhub.cli.options import (
    AsJson,
    Draft,
    Private,
    Reference,
)
from evalhub.workspace import home, open_workspace
from scoring.names import counted

app = typer.Typer()


@app.command()
def publish(name: Draft, as_json: AsJson = False) -> None:
    """Freeze the draft as the next version."""
    open_workspace()
    from scoring.evalsets import drafts

    version = drafts.publish(name, by=ACTOR)
    summary = _summary(version)
    if as_json:
        print_json(summary)
    else:
        print(f"Published {version}: {counted(summary['cases'], 'case')}, hash {version.hash}")


@app.command("list")
def list_versions(
    name: Annotated[str | None, typer.Argument(help="By default, every set.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the versions of one set, or of all."""
    open_workspace()
    from scoring.evalsets import versions

    found = versions.with_sizes(versions.find_set(name) if name else None)
    fields = ("set", "version", "cases", "hash")
    rows = [(v.eval_set.name, v.number, v.size, v.hash or None) for v in found]
    if as_json:
        print_json([dict(zip(fields, row, strict=True)) for row in rows])
    else:
        print_table(fields, ((s, number or "draft", n, hash or "") for s, number, n, hash in rows))


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help="A version: NAME, NAME@N or NAME@draft.")],
    new: Annotated[str, typer.Argument(help="The one to hold against it.")],
    as_json: AsJson = False,
    include_private: Private = False,
) -> None:
    """Show what differs between two versions."""
    open_workspace()
    from scoring.evalsets import versions
    from scoring.evalsets.exporting import releasable

    changes = versions.diff(versions.find_version(old), versions.find_version(new))
    cases = {c.name: [m.case_id for m in (c.before, c.after) if m] for c in changes}
    shown = releasable(cases, f"the changes from {old} to {new}", asked=include_private, by=ACTOR)
    rows = [(change.name if change.name in shown else None, change.what) for change in changes]
    if as_json:
        print_json([{"case": name, "change": what} for name, what in rows])
    elif changes:
        print_table(["case", "change"], ((name or "(private)", what) for name, what in rows))
    else:
        say("They are the same.")


@app.command()
def discard(name: Draft) -> None:
    """Drop the draft, and go back to the newest version."""
    open_workspace()
    from scoring.evalsets.drafts import discard_draft

    say(f"The draft is gone. The set is {discard_draft(name, by=ACTOR)} again.")


@app.command("export")
def export_files(
    reference: Reference,
    folder: Annotated[Path, typer.Argument(help="Where to write them.")],
    rubric: Annotated[
        str | None,
        typer.Option(metavar="NAME[@N]", help="By default, the one last reviewed under."),
    ] = None,
    include_private: Private = False,
) -> None:
    """Write a version as files for git.

    Its rubric and the templates go with it.
    """
    open_workspace()
    from scoring.evalsets import set_files, versions
    from scoring.evalsets.exporting import private_count
    from scoring.providers.config import load_config
    from scoring.ratings.rubrics import find_rubric

    version = versions.find_version(reference)
    files = set_files.files_of(
        version,
        templates=load_config(home()).templates,
        rubric=find_rubric(rubric) if rubric else None,
        include_private=include_private,
        by=ACTOR,
    )
    set_files.write_folder(files, folder)
    say(f"Wrote {version} to {folder}.")
    if not include_private and (private := private_count(version)):
        say(f"Left out {counted(private, 'private case')}. The same hash needs --include-private.")


@app.command("import")
def import_files(
    folder: Annotated[Path, typer.Argument(help="What `set export` wrote, or a zip of it.")],
    set_name: Annotated[
        str | None,
        typer.Option("--set", metavar="NAME", help="By default, the name in the export."),
    ] = None,
    as_draft: Annotated[
        bool, typer.Option("--as-draft", help="Take edited files, and don't publish.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Publish exported files here, if their hash is right."""
    open_workspace()
    from scoring.evalsets.set_import import import_set
    from scoring.providers.config import load_config

    templates = load_config(home()).templates
    with progress_bar("Importing") as progress:
        done = import_set(
            folder,
            templates=templates,
            by=ACTOR,
            set_name=set_name,
            as_draft=as_draft,
            progress=progress,
        )
    say(done)
    if as_json:
        print_json(_summary(done.version))


def _summary(version: Any) -> dict[str, Any]:
    return {
        "version": version.number,
        "hash": version.hash or None,
        "cases": version.members.count(),
    }
