"""`evalhub compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalhub.cli.console import (
    plain,
    print_json,
    print_table,
    progress_bar,
    with_interval,
    write_file,
)
from evalhub.cli.options import (
    AnyFile,
    AnyStudy,
    AsJson,
    Html,
    Scale,
    file_or_study,
    parse_scale,
)
from evalhub.workspace import open_workspace
from scoring.errors import BadInput

if TYPE_CHECKING:
    from evalhub.decisions.compare.comparison import Table
    from evalhub.decisions.compare.decision import Decision
    from evalhub.decisions.compare.results import Results

app = typer.Typer()


@app.command()
def compare(
    file: AnyFile = None,
    study: AnyStudy = None,
    runs: Annotated[
        list[str] | None,
        typer.Option("--run", metavar="RUN", help="An id, alias or snapshot; once for each run."),
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use its scores, corrected by people's.")
    ] = None,
    scale: Scale = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one to decide on, and show in full.")
    ] = None,
    tag: Annotated[str | None, typer.Option(metavar="NAME", help="Also show means by it.")] = None,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Compare models by their means and paired tests."""
    from evalhub.decisions.compare import as_json as json_form
    from evalhub.decisions.compare.budgets import spending_of
    from evalhub.decisions.compare.comparison import Comparison
    from evalhub.decisions.compare.decision import decide
    from evalhub.decisions.gate.policy import load_policy

    policy = load_policy()
    comparison = Comparison(_models(file, study, runs, judge, scale), policy.gate.tolerance)
    if (chosen := comparison.table(metric)) is None:
        raise BadInput("There are no scores to compare. For a judge's, add --judge NAME.")
    if metric not in (None, chosen.metric.name, chosen.metric.key):
        known = ", ".join(table.metric.name for table in comparison.tables)
        raise BadInput(f"There is no metric named “{metric}”. Metrics: {known}.")
    if tag and tag not in comparison.tags:
        raise BadInput(f"“{tag}” groups no cases. Tags: {', '.join(comparison.tags) or 'none'}.")
    decision = decide(chosen, spending_of(comparison.models, policy.budgets))
    if html:
        from evalhub.decisions.compare.report import comparison_report

        write_file(html, comparison_report(comparison, decision, study or ""))
    if as_json:
        return print_json(json_form.as_json(comparison, decision))
    for table in [chosen] if metric else comparison.tables:
        _print_table(table, every_pair=table is chosen or not table.metric.is_rate, tag=tag)
    if decision.known:
        _print_decision(decision)
    return print(plain("\n".join(comparison.notes)))


def _models(
    file: Path | None,
    name: str | None,
    runs: list[str] | None,
    judge: str | None,
    scale: str | None,
) -> "list[Results]":
    if scale and not file:
        raise BadInput("A study's scale is frozen in its rubric.")
    if runs and (file or name):
        raise BadInput("Give a FILE, --study NAME or --run RUN: one of the three.")
    source = None if runs else file_or_study(file, name)
    with progress_bar("Scoring") as progress:
        if isinstance(source, Path):
            from evalhub.decisions.compare.files import of_file

            return of_file(source, judge=judge, scale=parse_scale(scale), progress=progress)
        open_workspace()
        from evalhub.decisions.compare import stored, stored_ratings
        from evalhub.decisions.gate.baselines import find_run

        if source:
            stored.finish_scoring(stored.outputs_of(source), progress)
            return stored.of_study(source, judge)
        found = list(dict.fromkeys(map(find_run, runs or ())))
        for run in found:
            stored.finish_scoring(run.outputs.all(), progress)
        return stored.of_runs(found, stored_ratings.best_study(found), judge)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3g}"


def _print_table(table: "Table", *, every_pair: bool, tag: str | None) -> None:
    print(plain(f"{table.headline}. {table.worth}".strip()))
    header = ["  model", "cases", "mean (95% interval)", "broken", "if drawable", "sample variance"]
    if table.means[0].judged:
        header += ["people alone", "judge alone", "its audit"]
    rows = []
    for mean in table.ranked:
        row = [f"  {mean.model.name}", mean.series.units, with_interval(mean.estimate), mean.broken]
        row += [with_interval(mean.drawable), _number(mean.sample_variance)]
        if judged := mean.judged:
            row += [with_interval(judged.people), with_interval(judged.raw), judged.audit]
        rows.append(row)
    print_table(header, rows)
    for snapshot, variance in table.template_variances.items():
        print(plain(f"  Variance between the templates of {snapshot}: {variance:.3g}."))
    pairs = [
        [
            f"  {row.pair.a} - {row.pair.b}"
            + " (templates differ)" * (row.templates == "different"),
            with_interval(row.pair.difference.estimate),
            *map(_number, (row.pair.p_adjusted, row.bootstrap_adjusted, row.wilcoxon_adjusted)),
            f"{row.pair.winner} is better." if row.pair.winner else f"Inconclusive. {row.advice}",
        ]
        for row in table.pair_rows
        if every_pair or row.pair.winner
    ]
    if pairs:
        print()
        print_table(["  pair", "difference", "Holm's p", "bootstrap", "Wilcoxon", "verdict"], pairs)
    if tag:
        print()
        parts = table.by_tag(tag).items()
        print_table(
            [f"  {tag}", *(mean.model.name for mean in table.means)],
            (
                [
                    f"  {value}",
                    *(with_interval(m.estimate) + "*" * m.estimate.thin for m in t.means),
                ]
                for value, t in parts
            ),
        )
        if any(mean.estimate.thin for _, part in parts for mean in part.means):
            print("  * under 20 cases")
    print()


def _print_decision(decision: "Decision") -> None:
    print(plain(f"{decision.headline}."))
    titles = [spend.title for spend in decision.options[0].spends]
    print_table(
        ["  model", decision.table.metric.title, *titles, "beaten by"],
        (
            [
                f"  {option.name}",
                with_interval(option.capability),
                *(spend.shown + " (over budget)" * spend.over for spend in option.spends),
                option.beaten_by or "-",
            ]
            for option in decision.options
        ),
    )
    print()
