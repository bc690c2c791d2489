"""Where the demo shows each feature. The home page lists what `fill` writes down."""

import json

from django.urls import reverse

from annotation.audit.models import Ruling
from annotation.audit.watching import poor_kappas
from annotation.studies.models import Study
from evalhub.decisions.alerts.models import Check
from evalhub.decisions.rollouts.models import Rollout
from evalhub.demo import content, decisions, judges, rollouts, runs, sets
from evalhub.pages.home import TOUR_FILE
from evalhub.workspace import home
from scoring.evalsets.versions import find_set
from scoring.judges.models import Judging
from scoring.runs.models import Run


def _to(page: str, *ids: int, **query: str | int) -> str:
    return reverse(page, args=ids, query=query)


def fill() -> None:
    parts = {
        "Review and audit": _review(),
        "Judges and runs": _judges_and_runs(),
        "Failures and sets": _sets(),
        "Shipping": _shipping(),
    }
    poor_kappas()  # Queues their job, so that the home page soon has them.
    (home() / TOUR_FILE).write_text(json.dumps(parts), encoding="utf-8")


def _review() -> dict[str, str]:
    study, ruling = dict(Study.objects.values_list("name", "pk")), Ruling.objects.latest("pk")
    audited, pilot = study[content.AUDITED], study[content.PILOT]
    return {
        "Rate drawings, blind": _to("review"),
        "Do judges agree with people?": _to("audit", audited),
        "Where a judge is biased": _to("bias", audited, judge=judges.JUDGE),
        "A ruling, kept as a gold item": _to("dispute", pilot, ruling.item_id),
        "Kappa after a revised rubric": _to("versions", study[content.REVISED]),
        "A reviewer who was set aside": _to("reviewers", pilot),
        "A ranking from votes": _to("ranking", study[content.VOTED]),
    }


def _judges_and_runs() -> dict[str, str]:
    drawn, called = decisions.drawing_runs()["sim-medium"], Run.objects.get(model=runs.SNAPSHOT)
    rated = drawn.outputs.filter(items__ratings__rater__is_judge=True).earliest("pk")
    return {
        "Tuning a judge’s prompt": _to("judge_prompt", judge=judges.JUDGE),
        "A judge’s errors": _to("judging", Judging.objects.earliest("pk").pk),
        "A check-up on damaged drawings": _to("judging", Judging.objects.latest("pk").pk),
        "A run’s latency, tokens and cost": _to("run", called.pk),
        "Models’ drawings side by side": _to("run", drawn.pk),
        "One drawing’s scorecard": _to("output", rated.pk),
        "Checks on text answers": _to(
            "run", Run.objects.filter(model=sets.LEAKY).earliest("pk").pk
        ),
    }


def _sets() -> dict[str, str]:
    text = find_set(sets.TEXT).pk
    return {
        "The failure queue": _to("failures"),
        "A draft, ready to publish": _to("set", find_set(content.SET).pk),
        "Who passes the regression cases": _to("set_regressions", text),
        "Coverage by tag": _to("set_coverage", text),
        "A model that saw the public cases": _to("set_health", text),
        "Generated cases, rotated": _to("set", find_set(sets.SCENES).pk),
        "Cases from a log, masked": _to("set_cases", find_set(sets.COLLECTED).pk),
    }


def _shipping() -> dict[str, str]:
    canary = {rollout.state: rollout.address for rollout in Rollout.objects.all()}
    nightly = Check.objects.filter(run__set_version__eval_set__name=rollouts.NIGHTLY)
    audited, judge = Study.objects.get(name=content.AUDITED).pk, content.JUDGES[0].name
    return {
        "Models compared, with costs": _to("compare", study=audited, judge=judge),
        "A screen and a gate": _to("candidate", decisions.drawing_runs()["sim-large"].pk),
        "A canary under way": canary[Rollout.State.RUNNING],
        "One that shipped": canary[Rollout.State.SHIPPED],
        "One that rolled itself back": canary[Rollout.State.ROLLED_BACK],
        "Routing rules, replayed": _to("routing"),
        "A model that drifted": nightly.latest("pk").address,
        "API tokens": _to("tokens"),
    }
