"""The `evalhub set` commands that find and edit cases."""

from dataclasses import asdict
from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    print_json,
    print_table,
    say,
)
from evalhub.cli.options import (
    AsJson,
    Draft,
    Private,
    Reference,
    Seed,
)
from evalhub.workspace import open_workspace
from scoring.errors import BadInput
from scoring.names import counted

app = typer.Typer()

Names = Annotated[list[str] | None, typer.Argument(metavar="[CASE]...", help="Their names.")]
Words = Annotated[str, typer.Option("--search", help="Words in the name or the prompt.")]
Where = Annotated[list[str] | None, typer.Option("--where", metavar="KEY=VALUE", help="A tag.")]
Only = Annotated[
    str, typer.Option(help="private, public, regression, imported, collected, generated, promoted.")
]
Every = Annotated[bool, typer.Option("--all", help="Every case of the draft.")]


@app.command()
def cases(
    reference: Reference,
    words: Words = "",
    where: Where = None,
    only: Only = "",
    limit: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="Show at most so many.")
    ] = 50,
    include_private: Private = False,
    as_json: AsJson = False,
) -> None:
    """List or search a version's cases."""
    open_workspace()
    from scoring.evalsets.browsing import Search, read_tags
    from scoring.evalsets.cases import private_cases
    from scoring.evalsets.editing import stamp
    from scoring.evalsets.exporting import releasable
    from scoring.evalsets.versions import find_version

    version = find_version(reference, or_draft=True)
    found = Search(words, read_tags(where or []), only).members(version)
    if not include_private:
        found = found.exclude(case__in=private_cases())
    members = list(found.select_related("case").order_by("name")[:limit])
    shown = {member.name: [member.case_id] for member in members}
    releasable(shown, f"a listing of {version}", asked=include_private, by=ACTOR)
    if as_json:
        print_json(
            [
                {"case": m.name, "prompt": m.case.prompt, "expect": m.case.expect, "tags": m.tags}
                | {"origin": m.origin, "private": m.private, "stamp": stamp(m)}
                for m in members
            ]
        )
    else:
        rows = ((m.name, m.origin, m.case.prompt[:80]) for m in members)
        print_table(["case", "origin", "prompt"], rows)
    kind = "case" if include_private else "public case"
    say(f"{len(members):,} of {counted(found.count(), kind)} that match in {version}.")


@app.command()
def edit(
    name: Draft,
    case: Annotated[str, typer.Argument(help="The case's name.")],
    prompt: Annotated[str | None, typer.Option(help="Its new prompt.")] = None,
    expect: Annotated[
        str | None, typer.Option(metavar="JSON", help="Its new expectations.")
    ] = None,
    tags: Annotated[str | None, typer.Option(metavar="JSON", help="All its tags.")] = None,
    stamp: Annotated[
        str | None, typer.Option(help="From `set cases --json`: refuse if the case has changed.")
    ] = None,
) -> None:
    """Change one case in the draft."""
    open_workspace()
    from scoring.evalsets.editing import edit_case

    if (prompt, expect, tags) == (None, None, None):
        raise BadInput("Give --prompt, --expect or --tags.")
    edit_case(name, case, by=ACTOR, seen=stamp, prompt=prompt, expect=expect, tags=tags)
    say(f"Saved “{case}” in the draft.")


def bulk(
    context: typer.Context,
    name: Draft,
    cases: Names = None,
    words: Words = "",
    where: Where = None,
    only: Only = "",
    every: Every = False,
) -> None:
    _bulk(context.info_name or "", name, cases, words, where, only, every)


app.command("retire", help="Take cases out of the draft.")(bulk)
app.command("private", help="Keep cases out of exports and reports.")(bulk)
app.command("public", help="Take back making cases private, if unpublished.")(bulk)


@app.command()
def tag(
    name: Draft,
    tags: Annotated[
        list[str], typer.Option("--tag", metavar="KEY=VALUE", help="KEY= takes the tag away.")
    ],
    cases: Names = None,
    words: Words = "",
    where: Where = None,
    only: Only = "",
    every: Every = False,
) -> None:
    """Tag cases in the draft."""
    _bulk("tag", name, cases, words, where, only, every, tags)


@app.command("hold-back")
def hold_back(name: Draft, seed: Seed = None) -> None:
    """Make half of the draft private.

    Cases are drawn at random, cell by cell.
    """
    open_workspace()
    from scoring.evalsets import jobs

    say(jobs.hold_back(_ignore, set_name=name, seed=seed, by=ACTOR)["said"])


def _bulk(
    action: str,
    name: str,
    cases: list[str] | None,
    words: str,
    where: list[str] | None,
    only: str,
    every: bool,
    tags: list[str] | None = None,
) -> None:
    open_workspace()
    from scoring.evalsets.browsing import Search, read_tags
    from scoring.evalsets.jobs import bulk_edit

    search = Search(words, read_tags(where or []), only)
    if bool(cases) + bool(search) + every != 1:
        raise BadInput(
            "Name the cases, or find them with --search, --where or --only, or use --all."
        )
    done = bulk_edit(
        _ignore,
        set_name=name,
        action=action,
        by=ACTOR,
        names=dict.fromkeys(cases or []),
        search=None if cases else asdict(search),
        tags=read_tags(tags or []),
    )
    say(done["said"])


def _ignore(share: float) -> None:
    """These edits are one transaction, with no progress to show."""
