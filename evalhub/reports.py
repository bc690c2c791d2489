"""Reports: single HTML files that load nothing, and hold figures but no prompt or drawing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.template import Context, Engine

from annotation.audit.findings import Findings, examine, slices
from evalhub import assets
from scoring.stats.ranking import Ranking, rank

if TYPE_CHECKING:
    from annotation.studies.models import Study

STYLESHEETS = ("evalhub.css", "pages.css", "decisions.css")


def render_report(template: str, context: dict[str, Any]) -> str:
    if not settings.configured:  # A report on a file has no workspace.
        settings.configure(USE_I18N=False)
    engine = Engine(dirs=[str(assets.TEMPLATES)], builtins=["evalhub.pages.tags"])
    shared = {
        "css": "".join((assets.STATIC / name).read_text(encoding="utf-8") for name in STYLESHEETS),
        "is_demo": getattr(settings, "IS_DEMO", False),
    }
    return engine.get_template(template).render(Context(shared | context))


@dataclass(frozen=True)
class Section:
    judge: str | None
    headline: str
    rows: list[Any]
    details: list[Any]


def audit_report(findings: Findings, **extra: Any) -> str:
    sections = []
    for judge in findings.points_of_view:
        rows = findings.rows(judge)
        details = [(r, slices(findings.scores, r.number, r.judge_name)) for r in rows]
        sections.append(Section(judge, findings.headline(judge), rows, details))
    context = {"findings": findings, "scores": findings.scores, "sections": sections}
    return render_report("audit/report.html", context | extra)


def study_report(study: "Study") -> str:
    from annotation.audit.calibration import calibrate
    from annotation.audit.loading import scores_of, votes_of
    from annotation.audit.versions import by_version

    scores, votes = scores_of(study, facets=True), votes_of(study)
    return audit_report(
        examine(scores),
        subject=study,
        history=by_version(study, next(iter(scores.judges), None)) if study.revises_id else None,
        calibrations=[line for line in calibrate(study, scores) if line.agreement.n],
        set_asides=study.set_asides.filter(restored_at=None).select_related("rater"),
        **(ranking_context(rank(votes)) if votes else {}),
    )


def ranking_context(ranking: Ranking) -> dict[str, Any]:
    ends = [e for group in ranking.groups for m in group for e in m.strength.interval or ()]
    reach = max(map(abs, ends), default=1)
    wins, ties, models = ranking.matrix.wins, ranking.matrix.ties, ranking.matrix.models

    def cell(a: int, b: int) -> dict[str, Any]:
        total = wins[a][b] + wins[b][a] + ties[a][b]
        share = (wins[a][b] + ties[a][b] / 2) / total if total else 0.5
        record = {"wins": wins[a][b], "losses": wins[b][a], "ties": ties[a][b]}
        return record | {
            "total": total,
            "ahead": share > 0.5,
            "shade": round(abs(share - 0.5) * 10),
        }

    places = range(len(models))
    matrix = [(models[a], [cell(a, b) for b in places]) for a in places]
    return {"ranking": ranking, "low": -reach, "high": reach, "win_matrix": matrix}
