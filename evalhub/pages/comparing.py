"""Comparing a study's models, or chosen runs."""

from typing import TYPE_CHECKING, Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotation.studies.models import Study
from evalhub.pages.access import Request
from evalhub.pages.responses import download, number, numbers, page_of
from evalhub.pages.tiles import tiles
from scoring.errors import BadInput
from scoring.evalsets.exporting import record_export
from scoring.runs.models import Output, Run

if TYPE_CHECKING:
    from evalhub.decisions.compare.comparison import Comparison
    from evalhub.decisions.gate.policy import Policy
    from scoring.stats.comparing import Pair

MOST_RUNS = 40
PAIRS_A_PAGE = 15
SAMPLES_SHOWN = 2


def _studies() -> Any:
    return Study.objects.select_related("population__rubric").order_by("-pk")


def _chosen(request: Request, policy: "Policy") -> dict[str, Any]:
    """The runs that the address names, or its study, or else the newest study with ratings."""
    from evalhub.decisions.compare import stored_ratings
    from evalhub.decisions.compare.kept import comparison_of

    if len(ids := numbers(request.GET.getlist("run"))) > MOST_RUNS:
        raise BadInput(f"Compare at most {MOST_RUNS} runs at a time.")
    wanted = Run.objects.visible().filter(pk__in=ids).select_related("set_version__eval_set")
    if runs := list(wanted.order_by("model", "pk")):
        study = stored_ratings.best_study(runs)
    elif "study" in request.GET:
        study = get_object_or_404(_studies(), pk=number(request.GET["study"]))
    elif not (study := stored_ratings.newest_rated() or _studies().first()):
        return {}
    judges = stored_ratings.judges_of(study) if study else []
    judge = next((name for name in judges if name == request.GET.get("judge")), None)
    chosen = {"study": study, "runs": runs, "judges": judges, "judge": judge}
    try:
        kept = comparison_of(runs, study, judge, policy)
    except BadInput as why:
        return chosen | {"why": str(why)}
    return chosen | {"kept": kept, "comparison": kept.comparison}


def compare(request: Request) -> HttpResponse:
    from evalhub.decisions.compare.report import overview
    from evalhub.decisions.gate.policy import load_policy

    context = _chosen(request, load_policy()) | {"studies": _studies()}
    comparison = context.get("comparison")
    if comparison is None or (table := comparison.table(request.GET.get("metric"))) is None:
        return render(request, "decisions/compare.html", context)
    kept = context["kept"]
    decision, page = kept.decision(table), page_of(request, table.pair_rows, PAIRS_A_PAGE)
    named = (request.GET.get("a"), request.GET.get("b"))
    first = page[0].pair if page else None
    pair = next((pair for pair in table.pairs if (pair.a, pair.b) == named), first)
    tags = comparison.tags
    tag = next((tag for tag in tags if tag == request.GET.get("tag")), tags[0] if tags else None)
    context |= {
        "table": table,
        "overview": overview(comparison),
        "decision": decision,
        "plot": decision.plot(request.GET.get("across")),
        "page": page,
        "pair": pair,
        "moved": _moved(request, comparison, pair) if pair else [],
        "tag": tag,
        "parts": kept.by_tag(table, tag) if tag else {},
    }
    return render(request, "decisions/compare.html", context)


def _moved(request: Request, comparison: "Comparison", pair: "Pair") -> list[dict[str, Any]]:
    """The cases that moved most, each with both models' outputs. Covered ones show no score."""
    from evalhub.decisions.compare.comparison import MOVED_CASES

    by_name = {model.name: model for model in comparison.models}
    models, moved = (by_name[pair.a], by_name[pair.b]), pair.difference.moved_most(MOVED_CASES)
    ids = {code: models[0].cases[code].id for code, *_ in moved}
    runs = [run for model in models for run in model.provenance.runs]
    outputs = Output.objects.filter(case__in=list(filter(None, ids.values())), run__in=runs)
    outputs = outputs.select_related("case", "run").order_by("sample", "pk")
    sides = {
        (code, model.name): [
            o for o in outputs if o.case_id == ids[code] and o.run_id in model.provenance.runs
        ]
        for code in ids
        for model in models
    }
    shown = [output for side in sides.values() for output in side[:SAMPLES_SHOWN]]
    tile_of = dict(zip(shown, tiles(request, shown), strict=True))
    cases = []
    for code, *means in moved:
        own = [[tile_of[o] for o in sides[code, model.name][:SAMPLES_SHOWN]] for model in models]
        cases.append(
            {
                "name": comparison.case_name(code),
                "case": next((o.case for o in sides[code, pair.a]), None),
                "covered": any(tile.covered for side in own for tile in side),
                "sides": list(zip((pair.a, pair.b), means, own, strict=True)),
            }
        )
    return cases


def report(request: Request) -> HttpResponseBase:
    from evalhub.decisions.compare.report import comparison_report
    from evalhub.decisions.gate.policy import load_policy

    chosen = _chosen(request, load_policy())
    comparison = chosen.get("comparison")
    if comparison is None or (table := comparison.table(request.GET.get("metric"))) is None:
        raise BadInput("There are no scores to compare yet.")
    subject = "" if chosen["runs"] else str(chosen["study"])
    kept = chosen["kept"]
    covered = kept.covered_cases(request.user.rater_id)
    html = comparison_report(comparison, kept.decision(table), subject, covered)
    record_export(f"the comparison of {subject or 'chosen runs'}", by=request.user.username)
    return download([html.encode(errors="replace")], f"comparison {subject}", "html")


urlpatterns = [
    path("decisions/compare/", compare, name="compare"),
    path("decisions/compare/report", report, name="comparison_report"),
]
