"""What waits for a lead, the most pressing first. Nothing here reads outputs or does statistics."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain

from django.db.models import Exists, Max, OuterRef
from django.urls import reverse
from django.utils import timezone

from annotation.audit.watching import poor_kappas
from annotation.studies.models import Assignment, Study
from annotation.triage.queue import Filter
from evalhub.decisions.alerts.models import Alert
from evalhub.decisions.gate.models import GateResult, Pin
from evalhub.decisions.rollouts.models import Rollout
from evalhub.pages import jobs
from evalhub.pages.tags import figure
from scoring.evalsets.models import Version
from scoring.names import counted
from scoring.ratings.models import Rater

MOST_OF_A_KIND = 5
STALLED_AFTER = timedelta(days=3)
GATE_NEWS_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Matter:
    kind: str
    tone: str  # A pill's class.
    sentence: str
    action: str
    address: str


def matters() -> list[Matter]:
    kinds = (
        (_alerts(), "alerts"),
        (_rollouts(), "rollouts"),
        (_failed_jobs(), "jobs"),
        (_gates(), "candidates"),
        (_kappas(), "latest_audit"),
        (_stalled(), "studies"),
        (_failures(), "failures"),
        (_drafts(), "sets"),
    )
    return list(chain.from_iterable(_capped(list(found), page) for found, page in kinds))


def _capped(found: list[Matter], page: str) -> list[Matter]:
    if len(found) <= MOST_OF_A_KIND:
        return found
    shown, rest = found[: MOST_OF_A_KIND - 1], found[MOST_OF_A_KIND - 1 :]
    return [*shown, Matter(rest[0].kind, "", f"And {len(rest):,} more.", "See all", reverse(page))]


def _alerts() -> Iterator[Matter]:
    for alert in Alert.objects.open().order_by("-pk"):
        yield Matter("Alert", "fail", alert.sentence, "See the alert", reverse("alerts"))


def awaits_decision(rollout: Rollout) -> bool:
    """Its step has had its users and its time, and it has not moved on by itself."""
    has_users = rollout.candidate_users >= rollout.users_before_step + rollout.step_users
    return has_users and rollout.step_ends_at <= timezone.now()


def _rollouts() -> Iterator[Matter]:
    for rollout in filter(awaits_decision, Rollout.objects.filter(state=Rollout.State.RUNNING)):
        onward = "shipped" if rollout.is_at_last_step else "ramped up"
        sentence = f"{rollout} has had its step at {rollout.percent:g}%, and is not {onward} yet."
        yield Matter("Rollout", "unsure", sentence, "Decide", rollout.address)


def _failed_jobs() -> Iterator[Matter]:
    for each in jobs.failed():
        sentence = f"{each.title} stopped: {each.job.error}"
        yield Matter("Job", "fail", sentence, "See why", each.address or reverse("jobs"))


def _gates() -> Iterator[Matter]:
    """Each snapshot's newest verdict, until its run is rolled out or pinned."""
    recent = GateResult.objects.filter(created_at__gt=timezone.now() - GATE_NEWS_FOR)
    newest = recent.values("run__model").annotate(last=Max("pk")).values("last")
    acted_on = (Exists(model.objects.filter(run=OuterRef("run"))) for model in (Rollout, Pin))
    results = GateResult.objects.filter(*(~each for each in acted_on), pk__in=newest)
    for result in results.select_related("run").defer("findings").order_by("-pk"):
        said = {"pass": "passed", "fail": "failed"}.get(result.verdict, "is inconclusive at")
        action = "Roll it out" if result.verdict == "pass" else "See why"
        address = reverse("candidate", args=[result.run_id])
        yield Matter(
            "Gate", result.verdict, f"{result.run.model} {said} the gate.", action, address
        )


def _kappas() -> Iterator[Matter]:
    for study, poor in poor_kappas():
        who = f"judge “{poor.judge}” disagrees with people" if poor.judge else "people disagree"
        worst, *others = poor.dimensions
        kappa = f"κ {figure(poor.kappa)}, {' to '.join(map(figure, poor.interval))}"
        more = f" and {counted(len(others), 'more dimension')}" if others else ""
        query = {"judge": poor.judge or "", "dimension": poor.worst}
        address = reverse("audit", args=[study.pk], query=query)
        sentence = f"In “{study}”, {who} on {worst} ({kappa}){more}."
        yield Matter("Kappa", "fail", sentence, "Open the audit", address)


def _stalled() -> Iterator[Matter]:
    since, people = timezone.now() - STALLED_AFTER, Rater.objects.filter(reviews=True)
    unfinished = Study.objects.filter(state=Study.State.OPEN, outstanding__gt=0)
    if not (old := list(unfinished.filter(created_at__lt=since).order_by("pk"))):
        return
    # By rater, since that is how saves are indexed.
    saves = Assignment.objects.filter(rater__in=people, saved_at__gt=since)
    moving = set(saves.values_list("slot__study", flat=True).distinct())
    for study in (study for study in old if study.pk not in moving):
        sentence = (
            f"“{study}” still needs {counted(study.outstanding, study.kind.removesuffix('s'))}, "
            f"and nobody has reviewed it for {STALLED_AFTER.days} days or more."
        )
        yield Matter("Stalled", "unsure", sentence, "See who", reverse("study", args=[study.pk]))


def _failures() -> Iterator[Matter]:
    queue = reverse("failures")
    if count := Filter().failures().count():
        sentence = f"{counted(count, 'failure waits', 'failures wait')} for a decision."
        yield Matter("Failures", "unsure", sentence, "Decide", queue)
    if count := Filter("suspected").failures().count():
        sentence = f"Judges suspect {counted(count, 'output')} that no person has rated."
        yield Matter("Failures", "", sentence, "Look at them", f"{queue}?tab=suspected")


def _drafts() -> Iterator[Matter]:
    for draft in Version.objects.filter(number=None).select_related("eval_set").order_by("-pk"):
        sentence = f"The set “{draft.eval_set}” has changes that are not published."
        address = reverse("set", args=[draft.eval_set_id])
        yield Matter("Draft", "", sentence, "See the changes", address)
