"""`evalhub set`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evalhub.cli import set_cases, set_reports
from evalhub.cli.console import (
    ACTOR,
    AsJson,
    Private,
    group,
    print_json,
    print_table,
    progress_bar,
    say,
)
from evalhub.cli.set_cases import Reference, Seed
from evalhub.workspace import home, open_workspace
from scoring.names import counted

app = typer.Typer()
commands = group(app, "set", "Edit, check, rotate and publish eval sets.")
commands.add_typer(set_cases.app)
commands.add_typer(set_reports.app)
Scenes = Annotated[
    typer.FileBinaryRead | None, typer.Option(metavar="FILE", help="Scene templates of your own.")
]


@commands.command()
def publish(name: str, as_json: AsJson = False) -> None:
    """Freeze the draft as the next version."""
    open_workspace()
    from scoring.evalsets import drafts

    version = drafts.publish(name, by=ACTOR)
    summary = _summary(version)
    if as_json:
        print_json(summary)
    else:
        print(f"Published {version}: {counted(summary['cases'], 'case')}, hash {version.hash}")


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
def diff(
    old: Reference, new: Reference, as_json: AsJson = False, include_private: Private = False
) -> None:
    """What differs between two versions. NAME@draft is the draft."""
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


@commands.command()
def discard(name: str) -> None:
    """Drop the draft, and go back to the newest published version."""
    open_workspace()
    from scoring.evalsets.drafts import discard_draft

    say(f"The draft is gone. The set is {discard_draft(name, by=ACTOR)} again.")


@commands.command()
def generate(
    name: str,
    count: Annotated[int, typer.Option(min=1, max=100_000)],
    seed: Seed = None,
    templates: Scenes = None,
    private: Annotated[int, typer.Option(min=0, max=100, help="Percent to keep private.")] = 0,
) -> None:
    """Add generated cases to the draft."""
    open_workspace()
    from scoring.evalsets.generating import add_probes

    scenes = templates.read() if templates else None
    say(add_probes(count, set_name=name, seed=seed, templates=scenes, private_share=private / 100))


@commands.command()
def fill(
    name: str, cell: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...")], seed: Seed = None
) -> None:
    """Generate cases until a thin cell of the draft has 20."""
    open_workspace()
    from scoring.evalsets.browsing import read_tags
    from scoring.evalsets.generating import fill_cell

    say(fill_cell(name, read_tags(cell), seed=seed))


@commands.command()
def rotate(
    name: str,
    bridge: Annotated[
        int, typer.Option(min=0, max=99, help="Percent of the generated cases that stays.")
    ] = 20,
    seed: Seed = None,
    templates: Scenes = None,
) -> None:
    """Draft next quarter's version, with fresh generated cases."""
    open_workspace()
    from scoring.evalsets import rotation

    scenes = templates.read() if templates else None
    with progress_bar("Generating") as progress:
        done = rotation.rotate(
            name, by=ACTOR, bridge=bridge / 100, seed=seed, templates=scenes, progress=progress
        )
    say(done)


@commands.command("export")
def export_files(
    reference: Reference,
    folder: Path,
    rubric: Annotated[str | None, typer.Option(metavar="NAME[@N]")] = None,
    include_private: Private = False,
) -> None:
    """Write a version, its rubric and the templates as files for git."""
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


@commands.command("import")
def import_files(
    folder: Annotated[Path, typer.Argument(help="What `set export` wrote, or a zip of it.")],
    set_name: Annotated[str | None, typer.Option("--set", metavar="NAME")] = None,
    as_draft: Annotated[
        bool, typer.Option("--as-draft", help="Take edited files, and don't publish.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Publish exported files as a version here, after checking their hash."""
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
