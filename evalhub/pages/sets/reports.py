"""A set's coverage, health and regression report."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.studies import cover
from annotation.triage import regressions
from evalhub.pages.access import Request, back
from evalhub.pages.responses import cleaned, download, page_of, table_format
from evalhub.pages.sets.cases import listed
from evalhub.pages.sets.frame import QUICK_CASES, frame, start
from evalhub.pages.tags import shade
from scoring.evalsets import coverage, jobs, results, tallies, versions
from scoring.evalsets.browsing import read_tags, write_tags
from scoring.evalsets.health import health
from scoring.evalsets.models import EvalSet, Version
from scoring.formats import limits
from scoring.formats.tables import write_table
from scoring.jobs import running
from scoring.jobs.models import Job


def coverage_page(request: Request, pk: int) -> HttpResponse:
    context = frame(request, pk)
    version, keys = context["version"], tallies.tag_keys(context["version"])
    if not keys:
        return render(request, "sets/coverage.html", context)
    usual = tallies.usual_axes(keys)
    # The two that vary most make the most telling first map.
    matrix = coverage.coverage(version)
    varied = sorted(usual, key=lambda axis: -len(matrix.values(axis)))
    down, across = (
        asked if (asked := request.GET.get(name)) in keys else default
        for name, default in (("down", varied[0]), ("across", varied[:2][-1]))
    )
    if not {down, across} <= set(usual):
        matrix = coverage.coverage(version, [down, across])
    heat, page = matrix.heat_map(down, across), page_of(request, matrix.thin(), 25)
    most = max(cell.count for row in heat.rows for cell in row)
    rows = [
        [_linked(cell, version) | {"shade": shade(cell.count, most)} for cell in row]
        for row in heat.rows
    ]
    context |= {"keys": keys, "down": down, "across": across, "matrix": matrix, "heat": heat}
    context |= {"rows": zip(heat.down, rows, strict=True), "page": page}
    context["thin"] = [
        _linked(cell, version) | {"can_fill": context["editable"] and _can_fill(version, cell)}
        for cell in page
    ]
    return render(request, "sets/coverage.html", context)


def _linked(cell: coverage.Cell, version: Version) -> dict[str, Any]:
    pairs = write_tags(cell.tags)
    query = urlencode({"version": version.pk, "tag": pairs}, doseq=True)
    return {"cell": cell, "pairs": pairs, "query": query, "words": coverage.describe(cell.tags)}


def _can_fill(version: Version, cell: coverage.Cell) -> bool:
    from scoring.evalsets.generating import templates_for

    return templates_for(version.eval_set, cell.tags) is not None


@require_POST
def fill(request: Request, pk: int) -> HttpResponse:
    from scoring.evalsets.generating import fill_cell

    cell = read_tags(request.POST.getlist("tag"))
    messages.success(request, str(fill_cell(get_object_or_404(EvalSet, pk=pk).name, cell)))
    return back(request)


def health_page(request: Request, pk: int) -> HttpResponse:
    context = frame(request, pk)
    version = context["version"]
    if results.is_quick(version):
        found = jobs.work_out_results(lambda share: None, version=version.pk)
    else:
        job = _results_job(version, again=request.method == "POST")
        found, context["job"] = job.result, job
    if request.method == "POST":
        return back(request)
    names = [
        name for key in ("all_pass", "all_fail") for name in found.get(key, {}).get("names", [])
    ]
    members = listed(version.members.filter(name__in=names).select_related("case").order_by("name"))
    for member in members:
        member.note = "all pass" if member.name in found["all_pass"]["names"] else "all fail"
    context |= {"health": health(version), "results": found, "members": members}
    context["suspects"] = [gap["model"] for gap in found.get("gaps", []) if gap["suspect"]]
    context["gaps"] = [_with_estimates(gap) for gap in found.get("gaps", [])]
    context["has_private"] = any(gap["private"]["cases"] for gap in context["gaps"])
    return render(request, "sets/health.html", context)


def _results_job(version: Version, *, again: bool) -> Job:
    """Many outputs take seconds to read, so the last job's answer stands until a lead asks."""
    work = running.work_name(jobs.work_out_results)
    last = Job.objects.filter(work=work, arguments__version=version.pk).order_by("pk").last()
    if last and (last.is_active or not again):
        return last
    return running.enqueue(jobs.work_out_results, version=version.pk)


def _with_estimates(gap: dict[str, Any]) -> dict[str, Any]:
    from scoring.stats.estimates import Estimate

    sides = {s: gap[s] | {"passed": Estimate(**gap[s]["passed"])} for s in ("public", "private")}
    return gap | sides | {"gap": Estimate(**gap["gap"])}


class SeedForm(forms.Form):
    seed = forms.IntegerField(required=False, min_value=0, max_value=2**53)
    seen = forms.CharField(required=False)


class RotateForm(SeedForm):
    bridge = forms.IntegerField(min_value=0, max_value=99)
    templates = forms.FileField(required=False)


@require_POST
def hold_back(request: Request, pk: int) -> HttpResponse:
    return _start(request, pk, jobs.hold_back, **cleaned(SeedForm(request.POST)))


@require_POST
def rotate(request: Request, pk: int) -> HttpResponse:
    data = cleaned(RotateForm(request.POST, request.FILES))
    scenes, share = scene_templates(data.pop("templates")), data.pop("bridge") / 100
    return _start(request, pk, jobs.rotate, scenes=scenes.hex(), bridge=share, **data)


def scene_templates(upload: Any) -> bytes:
    data = upload.read(limits.RUBRIC_BYTES + 1) if upload else b""
    limits.check_size("The file of scene templates", len(data), limits.RUBRIC_BYTES)
    return data


def _start(request: Request, pk: int, work: Any, **terms: Any) -> HttpResponse:
    eval_set = get_object_or_404(EvalSet, pk=pk)
    quick = tallies.size(versions.newest(eval_set)) <= QUICK_CASES
    return start(request, work, quick=quick, set_name=eval_set.name, **terms)


def regression_page(request: Request, pk: int) -> HttpResponseBase:
    context = frame(request, pk)
    version, covered = context["version"], cover.covered_outputs(request.user.rater_id)
    if "format" in request.GET:
        form, private = table_format(request), "private" in request.GET
        rows, _ = regressions.export_rows(
            version, include_private=private, by=request.user.username, covered=covered
        )
        name = f"{version} regressions".replace("@", " v")
        return download(write_table(rows, regressions.COLUMNS, form), name, form)
    report = regressions.report(version, include_private=True, covered=covered)
    standings = report.standings() if report.models else []
    context |= {
        "report": report,
        "standings": standings,
        "page": page_of(request, report.cases, 25),
    }
    context["best"] = max(standings, key=lambda each: each.verdicts["passes"], default=None)
    context["outside"] = sum(not case.in_headline for case in report.cases)
    return render(request, "sets/regressions.html", context)


urlpatterns = [
    path("sets/<int:pk>/coverage/", coverage_page, name="set_coverage"),
    path("sets/<int:pk>/coverage/fill", fill, name="fill_cell"),
    path("sets/<int:pk>/health/", health_page, name="set_health"),
    path("sets/<int:pk>/hold-back", hold_back, name="hold_back"),
    path("sets/<int:pk>/rotate", rotate, name="rotate"),
    path("sets/<int:pk>/regressions/", regression_page, name="set_regressions"),
]
