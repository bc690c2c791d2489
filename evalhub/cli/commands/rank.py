"""`evalhub rank`."""

from pathlib import Path

import typer

from evalhub.cli.console import (
    plain,
    print_json,
    print_table,
    with_interval,
    write_file,
)
from evalhub.cli.options import (
    AnyFile,
    AnyStudy,
    AsJson,
    Html,
    file_or_study,
)

app = typer.Typer()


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
