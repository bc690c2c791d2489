"""The audit's pages. Statistics are imported late, so that web workers start quickly."""

from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.audit import rulings
from annotation.studies import progress
from annotation.studies.models import Study
from evalhub.pages.access import Request, back
from evalhub.pages.judges.shown import judged_tiles
from evalhub.pages.responses import download, number
from evalhub.pages.studies import find
from scoring.evalsets.exporting import record_export
from scoring.judges.halves import veil
from scoring.judges.models import Judging
from scoring.judges.wording import in_words
from scoring.ratings.models import Rater, Rating, Vote

if TYPE_CHECKING:
    from annotation.audit.scores import Scores

SHOWN_IN_A_CELL = 10


def frame(request: Request, study: Study, scores: "Scores") -> dict[str, Any]:
    """What all of the audit's pages show around their content: study, judge and dimension."""
    judge = request.GET.get("judge", next(iter(scores.judges), ""))
    kept = {key: request.GET[key] for key in ("judge", "dimension") if key in request.GET}
    return {
        "kept": f"?{urlencode(kept)}" if kept else "",
        "study": study,
        "studies": Study.objects.order_by("-pk"),
        "scores": scores,
        "judge": judge if judge in scores.judges else None,
        "dimension": min(number(request.GET.get("dimension")), len(scores.dimensions) - 1),
        "has_votes": study.is_side_by_side or study.population.votes.exists(),
        "judge_errors": _judge_errors(study, scores),
    }


def _judge_errors(study: Study, scores: "Scores") -> list[tuple[str, str, int]]:
    """Each judge that has errors, with the work whose page lists them."""
    if not scores.errors:
        return []
    work = Judging.objects.filter(population=study.pk).exclude(scope=Judging.Scope.CHECKUP)
    newest = dict(work.order_by("pk").values_list("setup__rater__name", "pk"))
    return [(name, in_words(classes), newest[name]) for name, classes in scores.errors.items()]


def unveiled(study: Study, judge: str | None, items: list[int]) -> tuple[list[int], str | None]:
    """Without held-out items while the judge is being tuned; and then its name in evalhub.toml."""
    from annotation.audit.loading import working_items

    if judge not in veil().raters:
        return items, None
    working = working_items(study)
    tuned = Rater.objects.get(name=judge).setup.prompt.judge
    return [item for item in items if item in working], tuned


def latest(request: Request) -> HttpResponse:
    """The study asked for, or the one that was last rated."""
    candidates = [
        number(request.GET.get("study")),
        Rating.objects.order_by("pk").values_list("item__population", flat=True).last(),
        Vote.objects.order_by("pk").values_list("population", flat=True).last(),
        Study.objects.order_by("pk").values_list("pk", flat=True).last(),
    ]
    if pk := next(filter(None, candidates), None):
        return agreement(request, pk)
    return render(request, "audit/empty.html")


def agreement(request: Request, pk: int) -> HttpResponse:
    from annotation.audit.disputes import cell_items, worst_cell
    from annotation.audit.loading import findings_of

    study = find(pk)
    findings = findings_of(study)
    scores = findings.scores
    if study.is_side_by_side or (not len(scores.item) and study.population.votes.exists()):
        return redirect("ranking", pk)
    context = frame(request, study, scores)
    rows = findings.rows(context["judge"])
    row = rows[context["dimension"]]
    judge = row.judge_name
    cell = tuple(number(request.GET.get(key), -1) for key in ("row", "column"))
    if not all(0 <= place < len(scores.scale) for place in cell):
        cell = worst_cell(row.subject.agreement.table)
    items, tuning = unveiled(study, judge, cell_items(scores, row.number, judge, *cell))
    sampled, cases = (
        progress.sampled_cases(study) if any(r.subject.diagnosis.more for r in rows) else (0, 0)
    )
    context |= {
        "findings": findings,
        "headline": findings.headline(context["judge"]),
        "rows": rows,
        "row": row,
        "cell": cell,
        "cell_size": len(items),
        **judged_tiles(request, items[:SHOWN_IN_A_CELL], judge),
        "tuning": tuning,
        "sampled": sampled,
        "undrawn": cases - sampled,
    }
    return render(request, "audit/agreement.html", context)


def bias(request: Request, pk: int) -> HttpResponse:
    from annotation.audit.findings import examine, slices
    from annotation.audit.loading import scores_of

    study = find(pk)
    scores = scores_of(study, facets=True)
    context = frame(request, study, scores)
    row = examine(scores, only=context["dimension"]).rows(context["judge"])[0]
    found = slices(scores, context["dimension"], row.judge_name)
    return render(request, "audit/bias.html", context | {"row": row, "slices": found})


def versions(request: Request, pk: int) -> HttpResponse:
    from annotation.audit.loading import scores_of
    from annotation.audit.versions import by_version

    study = find(pk)
    context = frame(request, study, scores_of(study))
    return render(
        request, "audit/versions.html", context | {"history": by_version(study, context["judge"])}
    )


def reviewers(request: Request, pk: int) -> HttpResponse:
    from annotation.audit.loading import scores_of
    from annotation.audit.reviewers import records

    study = find(pk)
    scores = scores_of(study, times=True)
    context = frame(request, study, scores)
    context["records"] = records(study, scores, context["dimension"])
    context["log"] = study.set_asides.select_related("rater").order_by("-pk")
    return render(request, "audit/reviewers.html", context)


@require_POST
def set_aside(request: Request, pk: int) -> HttpResponse:
    study, by = find(pk), request.user.username
    rater = get_object_or_404(Rater, pk=number(request.POST.get("rater")))
    if "restore" in request.POST:
        rulings.restore(study, rater, by=by)
        messages.success(request, f"The work of {rater} counts again.")
    else:
        rulings.set_aside(study, rater, reason=request.POST.get("reason", ""), by=by)
        messages.success(request, f"The work of {rater} is set aside, and will be dealt to others.")
    return back(request)


def checks(request: Request, pk: int) -> HttpResponse:
    from annotation.audit.calibration import calibrate
    from annotation.audit.loading import scores_of

    study = find(pk)
    scores = scores_of(study)
    found = calibrate(study, scores)
    measured = [line for line in found if line.agreement.n]
    agreeing = sum(line.agreement.kappa.above(scores.threshold) for line in measured)
    context = {"calibrations": found, "measured": len(measured), "agreeing": agreeing}
    return render(request, "audit/checks.html", frame(request, study, scores) | context)


def ranking(request: Request, pk: int) -> HttpResponse:
    from annotation.audit.loading import scores_of, votes_of
    from evalhub.reports import ranking_context
    from scoring.stats.ranking import rank

    study = find(pk)
    context = frame(request, study, scores_of(study)) | ranking_context(rank(votes_of(study)))
    return render(request, "audit/ranking.html", context)


def report(request: Request, pk: int) -> HttpResponseBase:
    from evalhub.reports import study_report

    study = find(pk)
    record_export(f"the audit of “{study}”", by=request.user.username)
    return download([study_report(study).encode()], f"{study.name} audit", "html")


urlpatterns = [
    path("audit/", latest, name="latest_audit"),
    path("audit/<int:pk>/", agreement, name="audit"),
    path("audit/<int:pk>/bias/", bias, name="bias"),
    path("audit/<int:pk>/versions/", versions, name="versions"),
    path("audit/<int:pk>/reviewers/", reviewers, name="reviewers"),
    path("audit/<int:pk>/reviewers/set-aside", set_aside, name="set_aside"),
    path("audit/<int:pk>/checks/", checks, name="checks"),
    path("audit/<int:pk>/ranking/", ranking, name="ranking"),
    path("audit/<int:pk>/report", report, name="report"),
]
