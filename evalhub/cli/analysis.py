"""Commands that analyse. Given a file, they need no workspace and store nothing."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evalhub.cli.console import (
    AnyStudy,
    AsJson,
    figure,
    plain,
    print_json,
    print_table,
    progress_bar,
    with_interval,
    write_file,
)
from evalhub.workspace import open_workspace
from scoring.errors import BadInput

if TYPE_CHECKING:
    from annotation.audit.findings import Findings
    from annotation.studies.models import Study

app = typer.Typer()
AnyFile = Annotated[Path | None, typer.Argument()]
Html = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write a self-contained report.")
]


def file_or_study(file: Path | None, name: str | None) -> "Path | Study":
    if (file is None) == (name is None):
        raise BadInput("Give a FILE or --study NAME, one of the two.")
    if file:
        return file
    open_workspace()
    from annotation.studies.lifecycle import find_study

    return find_study(name or "")


@app.command()
def agreement(
    file: AnyFile = None,
    study: AnyStudy = None,
    scale: Annotated[
        str | None, typer.Option(metavar="1,2,3", help="Every level of a file's scale.")
    ] = None,
    weights: Annotated[
        Literal["none", "linear", "quadratic"] | None,
        typer.Option(help="The kappa that a file's verdicts use."),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="A file's bar: 0.6.")
    ] = None,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """How well judges agree with people, and people with each other."""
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


def parse_scale(text: str | None) -> list[int] | None:
    try:
        return sorted({int(level) for level in text.replace(",", " ").split()}) if text else None
    except ValueError:
        raise BadInput(f"--scale takes whole numbers, such as 1,2,3; not “{text}”.") from None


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


@app.command()
def rank(
    file: AnyFile = None, study: AnyStudy = None, as_json: AsJson = False, html: Html = None
) -> None:
    """Rank models from people's side-by-side votes."""
    source = file_or_study(file, study)
    from scoring.stats import ranking

    if isinstance(source, Path):
        from annotation.audit.scores import votes_in
        from scoring.formats.votes import read_votes

        result = ranking.rank(votes_in(read_votes(source)))
    else:
        from annotation.audit.loading import votes_of

        result = ranking.rank(votes_of(source))
    if html:
        from evalhub import reports

        write_file(
            html, reports.render_report("audit/report.html", reports.ranking_context(result))
        )
    if as_json:
        return print_json(ranking.as_json(result))
    for sentence in filter(None, (result.message, result.caveat)):
        print(plain(sentence), end="\n\n")
    for group in result.groups:
        rows = ([model.model, with_interval(model.strength), model.votes] for model in group)
        print_table(["model", "strength (95% interval)", "votes"], rows)
        print()
    raters = [[p.name, p.votes, with_interval(p.first_rate.share), "-"] for p in result.people]
    raters += [
        [f"judge {j.name}", j.votes, with_interval(j.first_rate.share), with_interval(j.kappa)]
        for j in result.judges
    ]
    return print_table(["rater", "votes", "chose side a", "kappa with people"], raters)
