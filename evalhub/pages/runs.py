from collections import defaultdict
from typing import TYPE_CHECKING

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from evalhub.pages.access import Request
from evalhub.pages.responses import numbers, page_of
from evalhub.pages.run_calls import calls_context
from evalhub.pages.tiles import tiles
from scoring.runs.models import Output, Run
from scoring.runs.scoring import unscored
from scoring.svg.reply import Problem
from scoring.svg.scorecard.card import LINES, SCORER_VERSION

if TYPE_CHECKING:
    from scoring.runs.results import LineRate

STATUSES = {"pass": True, "fail": False, "not_measured": None}
BESIDE_BY_DEFAULT = 4
SAMPLES_SHOWN = 4


def runs(request: Request) -> HttpResponse:
    page = page_of(request, Run.objects.listed())
    broken = (
        Output.objects.filter(run__in=[run.pk for run in page])
        .exclude(problem="")
        .values_list("run")
    )
    cut_off = Q(problem=Problem.CUT_OFF.value)
    counts = broken.annotate(cut=Count("pk", filter=cut_off), other=Count("pk", filter=~cut_off))
    problems = {pk: rest for pk, *rest in counts}
    rows = []
    for run in page:
        cut, other = problems.get(run.pk, (0, 0))
        if summary := hasattr(run, "launch") and run.launch.summary:
            cut, other = summary["finishes"]["truncated"], summary["otherwise_broken"]
        rows.append((run, cut, other))
    return render(request, "runs/list.html", {"page": page, "rows": rows})


def detail(request: Request, pk: int) -> HttpResponse:
    from scoring.runs.results import rates_of

    run = get_object_or_404(Run.objects.listed(), pk=pk)
    calls = calls_context(run.launch) if hasattr(run, "launch") else {}
    if not run.ready:
        return render(request, "runs/unfinished.html", {"run": run} | calls)
    shown = Output.objects.filter(run=run)
    line, status = request.GET.get("line", ""), request.GET.get("status", "fail")
    if line in LINES and status in STATUSES:
        condition = {
            f"scorecard__{line}": STATUSES[status],
            "scorecard__scorer_version": SCORER_VERSION,
        }
        shown = shown.filter(**condition)
    if words := request.GET.get("q", "").replace("\0", "").strip():
        shown = shown.filter(Q(case__prompt__icontains=words) | Q(case__name__icontains=words))
    page = page_of(request, shown.values_list("case", flat=True).distinct().order_by("case_id"), 12)
    cases = list(page.object_list)
    rivals = list(
        Run.objects.visible()
        .exclude(pk=pk)
        .filter(pk__in=Output.objects.filter(case__in=cases).values("run"))
        .order_by("model", "pk")
    )
    beside = (
        numbers(request.GET.getlist("beside"))
        if "line" in request.GET
        else [r.pk for r in rivals[:BESIDE_BY_DEFAULT]]
    )
    gallery = Output.objects.filter(
        Q(run__in=beside, run__ready=True) | Q(pk__in=shown.filter(case__in=cases)), case__in=cases
    )
    gallery = gallery.select_related("case", "run", "scorecard").order_by(
        "case_id", "run__model", "sample"
    )
    by_case, taken = defaultdict(list), defaultdict[tuple[int, int], int](int)
    few = []
    for output in sorted(gallery, key=lambda output: output.run_id != pk):
        taken[output.case_id, output.run_id] += 1
        if taken[output.case_id, output.run_id] <= SAMPLES_SHOWN:
            few.append(output)
    for output, tile in zip(few, tiles(request, few), strict=True):
        card = getattr(output, "scorecard", None)
        failed = [title for key, title in LINES.items() if getattr(card, key, None) is False]
        by_case[output.case].append((tile, failed))
    rates, checks = rates_of(run)
    measured = [each for each in rates if each.passed.n]
    scored = rates[0].passed.n + rates[0].not_measured
    context = {
        "run": run,
        "rates": rates,
        "checks": checks.items(),
        "weakest": min(measured, key=_best_case, default=None),
        "unscored": unscored().filter(run=run).count() if scored < run.size else 0,
        "scorer_version": SCORER_VERSION,
        "lines": LINES,
        "page": page,
        "gallery": by_case.items(),
        "rivals": rivals,
        "beside": beside,
    }
    return render(request, "runs/detail.html", context | calls)


def _best_case(line: "LineRate") -> tuple[bool, float]:
    """By the interval's upper end, so that a line measured on one output doesn't lead."""
    passed = line.passed
    high = passed.share.interval[1] if passed.share.interval else passed.hits / passed.n
    return passed.hits == passed.n, high


urlpatterns = [path("runs/", runs, name="runs"), path("runs/<int:pk>/", detail, name="run")]
