"""Candidates, and where each stands: screen, compare, gate and canary."""

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from evalhub import workspace
from evalhub.decisions.gate.models import GateResult
from evalhub.decisions.rollouts.standing import rollouts_of
from evalhub.pages import comparing
from evalhub.pages.access import Request, back
from evalhub.pages.responses import download, number, page_of
from scoring.errors import BadInput
from scoring.runs.models import Run

MOST_SHOWN = 20


def _run(pk: int) -> Run:
    return get_object_or_404(Run.objects.visible().select_related("set_version__eval_set"), pk=pk)


def _scored_run(pk: int) -> Run:
    from evalhub.decisions.gate.running import why_unscored

    if why := why_unscored(run := _run(pk)):
        raise BadInput(why)
    return run


def overview(request: Request) -> HttpResponse:
    from evalhub.decisions.gate import baselines, candidates
    from evalhub.decisions.gate.covering import shown_to
    from evalhub.decisions.gate.policy import load_policy
    from evalhub.decisions.rollouts.models import Rollout
    from scoring.providers.config import load_config

    policy, page = load_policy().screen, page_of(request, candidates.snapshots(), MOST_SHOWN)
    models, configured = list(page), load_config(workspace.home()).models.values()
    rows = candidates.candidates(models, policy)
    shown_to(request.user.rater_id, (row.gated for row in rows if row.gated))
    tried = Run.objects.visible().filter(model__in=[each.snapshot for each in configured])
    known = set(tried.values_list("model", flat=True))
    untried = [each for each in configured if each.snapshot not in known]
    screens = candidates.screened([each.snapshot for each in untried], policy)
    rollouts = Rollout.objects.filter(run__model__in=models).select_related("run").order_by("pk")
    context = {
        "page": page,
        "rows": rows,
        "passed": [row.run.model for row in rows if row.gated and row.gated.verdict == "pass"],
        "rollouts": {rollout.run.model: rollout for rollout in rollouts},
        "untried": [(each, screens.get(each.snapshot)) for each in untried],
        "screen": policy,
        "pins": baselines.history()[:MOST_SHOWN],
        "current": set(baselines.current_pins()),
    }
    return render(request, "decisions/candidates.html", context)


def candidate(request: Request, pk: int) -> HttpResponse:
    from evalhub.decisions.compare.kept import comparison_of
    from evalhub.decisions.compare.stored_ratings import best_study
    from evalhub.decisions.gate import baselines, candidates
    from evalhub.decisions.gate.covering import shown_to
    from evalhub.decisions.gate.policy import load_policy
    from evalhub.decisions.gate.running import outcome_of
    from scoring.providers.config import load_config

    run, policy = _run(pk), load_policy()
    rivals, table = candidates.rivals_of(run), None
    if rivals:
        runs = [run, *rivals]
        table = comparison_of(runs, best_study(runs), None, policy).comparison.table(None)
    results = shown_to(request.user.rater_id, run.gate_results.order_by("-pk")[:MOST_SHOWN])
    configured = load_config(workspace.home()).models.values()
    own = Run.objects.visible().filter(model=run.model).select_related("set_version__eval_set")
    context = {
        "run": run,
        "runs": own.order_by("-pk")[:MOST_SHOWN],
        "screen": policy.screen,
        "screened": candidates.screened([run.model], policy.screen).get(run.model),
        "alias": next((each.name for each in configured if each.snapshot == run.model), None),
        "rivals": rivals,
        "table": table,
        "results": results,
        "outcome": outcome_of(results[0]) if results else None,
        "usual": policy.gate.baseline or getattr(baselines.usual_pin(run), "name", None),
        "pins": baselines.current_pins(),
        "rollouts": rollouts_of(run.model),
    }
    return render(request, "decisions/candidate.html", context)


@require_POST
def screen(request: Request) -> HttpResponse:
    from evalhub.decisions.gate.candidates import screening_plan
    from evalhub.decisions.gate.policy import load_policy
    from scoring.runs import launching

    plan = screening_plan(request.POST.get("alias", ""), load_policy().screen)
    launching.start(plan, by=request.user.username)
    return back(request)


@require_POST
def gate(request: Request, pk: int) -> HttpResponse:
    from evalhub.decisions.gate.running import gate_run

    baseline = request.POST.get("baseline", "")
    against = _scored_run(number(baseline)) if baseline.isdecimal() else baseline
    gate_run(_scored_run(pk), baseline=against, by=request.user.username)
    return redirect("candidate", pk)


@require_POST
def pin(request: Request, pk: int) -> HttpResponse:
    from evalhub.decisions.gate import baselines

    pinned = baselines.pin(_run(pk), request.POST.get("name", ""), by=request.user.username)
    messages.success(request, f"This run is now the baseline “{pinned.name}”.")
    return redirect("candidate", pk)


def baseline_file(request: Request, pk: int) -> HttpResponseBase:
    from evalhub.decisions.gate.running import export_baseline, why_covered

    run = _scored_run(pk)
    if why := why_covered(run, request.user.rater_id):
        raise BadInput(why)
    return download(export_baseline(run, by=request.user.username), f"baseline {run.model}", "json")


def summary(request: Request, pk: int, extension: str) -> HttpResponseBase:
    from evalhub.decisions.gate import summaries
    from evalhub.decisions.gate.covering import shown_to
    from evalhub.decisions.gate.running import outcome_of

    if (write := {"xml": summaries.junit, "md": summaries.markdown}.get(extension)) is None:
        raise Http404
    [result] = shown_to(request.user.rater_id, [get_object_or_404(GateResult, pk=pk)])
    outcome = outcome_of(result)
    return download([write(outcome).encode()], f"gate {outcome.candidate}", extension)


urlpatterns = [
    path("decisions/", overview, name="candidates"),
    path("decisions/screen", screen, name="screen"),
    path("decisions/candidates/<int:pk>/", candidate, name="candidate"),
    path("decisions/candidates/<int:pk>/gate", gate, name="gate"),
    path("decisions/candidates/<int:pk>/pin", pin, name="pin_baseline"),
    path("decisions/candidates/<int:pk>/baseline", baseline_file, name="baseline_file"),
    path("decisions/gates/<int:pk>.<slug:extension>", summary, name="gate_summary"),
    *comparing.urlpatterns,
]
