"""`evalhub agreement`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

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
from evalhub.figures import figure
from scoring.errors import BadInput

if TYPE_CHECKING:
    from annotation.audit.findings import Findings

app = typer.Typer()


@app.command()
def agreement(
    file: AnyFile = None,
    study: AnyStudy = None,
    scale: Scale = None,
    weights: Annotated[
        Literal["none", "linear", "quadratic"] | None,
        typer.Option(help="The kappa that a file's verdicts use."),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, help="The kappa that a file's raters must reach; by default, 0.6."
        ),
    ] = None,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Audit agreement among people, and of judges with them."""
    source = file_or_study(file, study)
    from annotation.audit import findings as audits

    if isinstance(source, Path):
        from annotation.audit.scores import of_rows
        from scoring.formats.ratings import read_ratings

        with progress_bar("Reading") as progress:
            rows = read_ratings(source, progress=progress)
            scores = of_rows(rows, scale=parse_scale(scale), weights=weights, threshold=threshold)
    else:
        from annotation.audit.loading import scores_of

        scores = scores_of(source, facets=as_json)
        if weights or threshold is not None or parse_scale(scale) not in (None, list(scores.scale)):
            raise BadInput("A study's scale, weights and threshold are frozen in its rubric.")
    findings = audits.examine(scores, pairs=as_json)
    if html:
        from evalhub import reports

        if isinstance(source, Path):
            write_file(html, reports.audit_report(findings))
        else:
            write_file(html, reports.study_report(source))
    if as_json:
        print_json(audits.as_json(findings))
    else:
        _print_findings(findings)


def _print_findings(findings: "Findings") -> None:
    scores = findings.scores
    for judge in findings.points_of_view:
        print(plain(findings.headline(judge)) + ".")
    kappa = "kappa" if scores.weights == "none" else f"{scores.weights} kappa"
    for name, audit in findings.dimensions.items():
        print(f"\n{plain(name)}")
        parts = {"people": audit.people} | {f"judge {judge.name}": judge for judge in audit.judges}
        print_table(
            [
                "  with people",
                "outputs",
                f"{kappa} (95% interval)",
                "linear",
                "quadratic",
                "raw",
                "verdict",
            ],
            [
                [
                    f"  {who}",
                    part.agreement.n,
                    with_interval(part.decision.kappa),
                    figure(part.agreement.kappa_linear),
                    figure(part.agreement.kappa_quadratic),
                    figure(part.agreement.raw_agreement),
                    part.decision.verdict
                    + f", under {scores.threshold}" * part.decision.under_threshold,
                ]
                for who, part in parts.items()
            ],
        )
        among = audit.people.reliability
        print(
            f"  Among people: alpha {figure(among.alpha_nominal)} nominal and "
            f"{figure(among.alpha_ordinal)} ordinal; Fleiss {figure(among.fleiss)}."
        )
        advice: dict[str, list[str]] = {}
        for who, part in list(parts.items())[1:] or parts.items():
            advice.setdefault(part.diagnosis.sentence, []).append(who.removeprefix("judge "))
        for sentence, who_all in advice.items():
            print(plain(f"  {', '.join(who_all)}: {sentence}"))
    for note in findings.notes:
        print(f"\n{plain(note)}")
