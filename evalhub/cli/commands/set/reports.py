"""The `evalhub set` commands that report on a version."""

from dataclasses import asdict
from typing import Annotated

import typer

from evalhub.cli.console import (
    ACTOR,
    print_json,
    print_table,
    progress_bar,
    say,
    with_interval,
)
from evalhub.cli.options import (
    AsJson,
    Private,
    Reference,
)
from evalhub.workspace import open_workspace
from scoring.names import counted

app = typer.Typer()

THIN = "under 20 cases"


@app.command()
def coverage(
    reference: Reference,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="TAG", help="By default: task, difficulty, input and language."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count cases by their tags, and list the thin cells."""
    open_workspace()
    from scoring.evalsets.coverage import coverage, describe
    from scoring.evalsets.generating import templates_for
    from scoring.evalsets.versions import find_version

    version = find_version(reference, or_draft=True)
    matrix = coverage(version, by or [])
    thin = [(c, templates_for(version.eval_set, c.tags) is not None) for c in matrix.thin()]
    if as_json:
        cells = sorted(matrix.counts.items(), key=str)
        return print_json(
            {
                "axes": matrix.axes,
                "cells": [
                    {"tags": dict(zip(matrix.axes, cell, strict=True)), "count": count}
                    for cell, count in cells
                ],
                "thin_count": matrix.thin_count,
                "thin": [asdict(cell) | {"can_generate": can} for cell, can in thin],
            }
        )
    if not matrix.axes:
        return say(f"No case of {version} has a tag. Add some with `evalhub set tag`.")
    print(f"{matrix.thin_count:,} of {counted(matrix.size, 'cell')} have {THIN} (*).\n")
    heat = matrix.heat_map(matrix.axes[0], matrix.axes[:2][-1])
    print_table(
        [matrix.axes[0], *([value or "(none)" for value in heat.across] or ["cases"])],
        (
            [value or "(none)", *(f"{c.count}{'*' if c.lacking else ''}" for c in row)]
            for value, row in zip(heat.down, heat.rows, strict=True)
        ),
    )
    if thin:
        print()
        rows = ((describe(cell.tags), cell.count, "yes" if can else "no") for cell, can in thin)
        print_table(["thin cell", "cases", "`set fill` can generate"], rows)
    return None


@app.command()
def health(reference: Reference, include_private: Private = False, as_json: AsJson = False) -> None:
    """Check a version's size, shares, age and secrecy.

    It also finds worn-out cases, and each model's public-private gap.
    """
    open_workspace()
    from scoring.evalsets.exporting import releasable
    from scoring.evalsets.health import health
    from scoring.evalsets.results import results
    from scoring.evalsets.versions import find_version
    from scoring.evalsets.writing import members_named

    version = find_version(reference, or_draft=True)
    with progress_bar("Reading outputs") as progress:
        state, found = health(version), results(version, progress)
    members = members_named(version, found.all_pass + found.all_fail)
    cases = {name: [member["case_id"]] for name, member in members.items()}
    shown = releasable(cases, f"the health of {version}", asked=include_private, by=ACTOR)
    worn = {
        key: {"count": len(names), "names": [name for name in names if name in shown]}
        for key, names in (("all_pass", found.all_pass), ("all_fail", found.all_fail))
    }
    if as_json:
        due = state.rotation_due and state.rotation_due.date().isoformat()
        return print_json(asdict(state) | {"rotation_due": due} | found.as_json() | worn)
    rows = ((s.title, s.value, "ok" if s.ok else "MEND", s.advice) for s in state.signs)
    print_table([str(version), "", "", ""], rows)
    print(
        f"\nOf {counted(found.compared, 'case')} with two models' outputs or more, all pass "
        f"{len(found.all_pass):,} and all fail {len(found.all_fail):,}. --json names them.\n"
    )
    if found.gaps:
        print_table(
            ["model", "public", "private", "gap", ""],
            (
                [
                    gap.model,
                    *map(with_interval, (gap.public.passed, gap.private.passed, gap.gap)),
                    ", ".join(["may have seen them"] * gap.suspect + [THIN] * gap.thin),
                ]
                for gap in found.gaps
            ),
        )
    return None


@app.command()
def regressions(
    reference: Reference, include_private: Private = False, as_json: AsJson = False
) -> None:
    """List regression cases, and which models now pass them."""
    open_workspace()
    from annotation.triage.regressions import export_rows
    from scoring.evalsets.versions import find_version

    version = find_version(reference, or_draft=True)
    rows, withheld = export_rows(version, include_private=include_private, by=ACTOR)
    if as_json:
        print_json(rows)
    elif rows:
        print_table(
            ["case", "kept for", "first failed by", "model", "passed", "verdict"],
            (
                [
                    *(row["case"], row["kept_for"]),
                    ", ".join(dict.fromkeys(step["model"] for step in row["lineage"])) or "-",
                    *(row["model"] or "-", f"{row['passed']}/{row['samples']}", row["verdict"]),
                ]
                for row in rows
            ),
        )
    elif not withheld:
        say(f"{version} has no regression case. Promote one with `evalhub failures promote`.")
    if withheld:
        say(f"Left out {counted(withheld, 'private case')}.")
