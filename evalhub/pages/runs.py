"""The list of runs, and a run's pass rates and gallery."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import path

from annotation.studies.models import Study
from evalhub.pages.access import Request
from evalhub.pages.responses import numbers, page_of
from evalhub.pages.run_calls import calls_context
from evalhub.pages.tiles import tiles
from scoring.ratings.models import Item
from scoring.runs.models import Output, Run
from scoring.runs.scoring import unscored
from scoring.svg.reply import Problem
from scoring.svg.scorecard.card import LINES, SCORER_VERSION

if TYPE_CHECKING:
    from scoring.runs.results import LineRate
    from scoring.stats.proportions import Rate

STATUSES = {"pass": True, "fail": False, "not_measured": None}
BESIDE_BY_DEFAULT = 4
SAMPLES_SHOWN = 4
CASES_A_PAGE = 12


def runs(request: Request) -> HttpResponse:
    page = page_of(request, Run.objects.listed())
    broken = Output.objects.filter(run__in=list(page)).exclude(problem="").values_list("run")
    cut_off = Q(problem=Problem.CUT_OFF.value)
    counts = broken.annotate(cut=Count("pk", filter=cut_off), other=Count("pk", filter=~cut_off))
    problems = {pk: (cut, other) for pk, cut, other in counts}
    for run in page:  # A provider's word on why a reply ended beats a guess from its text.
        if summary := hasattr(run, "launch") and run.launch.summary:
            problems[run.pk] = summary["finishes"]["truncated"], summary["otherwise_broken"]
    rows = [(run, *problems.get(run.pk, (0, 0))) for run in page]
    return render(request, "runs/list.html", {"page": page, "rows": rows})


def detail(request: Request, pk: int) -> HttpResponse:
    from scoring.runs.results import rates_of

    run = get_object_or_404(Run.objects.listed(), pk=pk)
    calls = calls_context(run.launch) if hasattr(run, "launch") else {}
    if not run.ready:
        return render(request, "runs/unfinished.html", {"run": run} | calls)
    rates, checks = rates_of(run)
    scored = rates[0].passed.n + rates[0].not_measured
    holding = Item.objects.filter(output__in=run.outputs.values("pk")[:1], gold=False)
    context = {
        "run": run,
        "rates": rates,
        "checks": checks.items(),
        "weakest": _weakest(rates, checks),
        "is_scored": any(line.passed.n for line in rates),
        "unscored": unscored().filter(run=run).count() if scored < run.size else 0,
        "scorer_version": SCORER_VERSION,
        "lines": LINES,
        "study": Study.objects.filter(pk__in=holding.values("population")).order_by("pk").last(),
    }
    return render(request, "runs/detail.html", context | calls | _gallery(request, run))


def _weakest(rates: Sequence["LineRate"], checks: dict[str, "Rate"]) -> tuple[str, "Rate"] | None:
    """Of the text checks, and the lines measured on most outputs: others may be all breakage."""
    usual = {line.title.lower(): line.passed for line in rates if line.passed.n > line.not_measured}
    named = usual | {f"the check “{name}”": passed for name, passed in checks.items()}
    return min(named.items(), key=lambda each: each[1].hits / (each[1].n or 1), default=None)


def _matching(run: Run, asked: QueryDict) -> QuerySet[Output]:
    outputs = Output.objects.filter(run=run)
    line, status = asked.get("line", ""), asked.get("status", "fail")
    if line in LINES and status in STATUSES:
        is_so = Q((f"scorecard__{line}", STATUSES[status]))
        outputs = outputs.filter(is_so, scorecard__scorer_version=SCORER_VERSION)
    if words := asked.get("q", "").replace("\0", "").strip():
        outputs = outputs.filter(Q(case__prompt__icontains=words) | Q(case__name__icontains=words))
    return outputs


def _gallery(request: Request, run: Run) -> dict[str, Any]:
    """A page of cases, each with the run's outputs first and then those of the runs beside it."""
    matching = _matching(run, request.GET)
    every_case = matching.values_list("case", flat=True).distinct().order_by("case_id")
    page = page_of(request, every_case, CASES_A_PAGE)
    of_cases = Output.objects.filter(case__in=list(page), run__ready=True)
    rivals = Run.objects.filter(pk__in=of_cases.values("run")).exclude(pk=run.pk).order_by("-pk")
    alike_first = sorted(rivals, key=lambda rival: rival.set_version_id != run.set_version_id)
    beside = [rival.pk for rival in alike_first[:BESIDE_BY_DEFAULT]]
    if "line" in request.GET:  # The form was sent, and perhaps with no run ticked.
        beside = numbers(request.GET.getlist("beside"))
    own = matching.filter(case__in=list(page))
    others = of_cases.filter(run__in=beside).exclude(run=run)
    shown = [*_first_samples(own), *_first_samples(others)]
    by_case = defaultdict(list)
    for output, tile in zip(shown, tiles(request, shown), strict=True):
        card = getattr(output, "scorecard", None)
        failed = [title for key, title in LINES.items() if getattr(card, key, None) is False]
        if output.case.kind == "text":
            failed = [check for check, passed in output.checks.items() if passed is False]
        by_case[output.case].append((tile, failed))
    return {"page": page, "gallery": by_case.items(), "rivals": rivals, "beside": beside}


def _first_samples(outputs: QuerySet[Output]) -> list[Output]:
    taken: Counter[tuple[int, int]] = Counter()
    first = []
    related = outputs.select_related("case", "run", "scorecard")
    for output in related.order_by("case_id", "-run_id", "sample"):
        taken[output.case_id, output.run_id] += 1
        if taken[output.case_id, output.run_id] <= SAMPLES_SHOWN:
            first.append(output)
    return first


urlpatterns = [path("runs/", runs, name="runs"), path("runs/<int:pk>/", detail, name="run")]
