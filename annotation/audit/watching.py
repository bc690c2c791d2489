"""Which studies have a poor kappa. A job works it out, so that asking takes no statistics."""

import time
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Max, QuerySet

from annotation.audit.models import SetAside
from annotation.studies.models import Study
from scoring.jobs.models import Job
from scoring.jobs.running import Progress, enqueue, work_name
from scoring.ratings.models import Rating

if TYPE_CHECKING:
    from annotation.audit.findings import Findings

MOST_STUDIES = 12
# After each job comes a rest, so that reviewers keep the machine while a lead reloads.
LEAST_REST_S = 10
REST_FOR_EACH_SECOND = 20


@dataclass(frozen=True)
class PoorKappa:
    study: int
    judge: str | None  # None where people disagree with each other.
    dimensions: list[str]
    worst: int  # That dimension's place in the rubric.
    kappa: float
    interval: list[float]


def poor_kappas() -> list[tuple[Study, PoorKappa]]:
    """As last worked out. If ratings have changed since, a job is queued to do it again."""
    jobs = Job.objects.filter(work=work_name(find_poor_kappas)).order_by("pk")
    last, mark = jobs.last(), _mark()
    if mark and (last is None or _is_stale(last, mark)):
        enqueue(find_poor_kappas, mark=mark)
    done = jobs.filter(state=Job.State.DONE).last()
    found = [PoorKappa(**each) for each in done.result["poor"]] if done else []
    studies = {study.pk: study for study in _watched()}
    return [(studies[each.study], each) for each in found if each.study in studies]


def _is_stale(job: Job, mark: str) -> bool:
    rests_until = job.result.get("rests_until", job.created_at.timestamp() + LEAST_REST_S)
    is_outdated = job.state != Job.State.DONE or job.arguments["mark"] != mark
    return is_outdated and not job.is_active and rests_until <= time.time()


def _mark() -> str:
    """Changes with the ratings that count and the studies to watch. Empty without ratings."""
    if not (newest := Rating.objects.aggregate(pk=Max("pk"))["pk"]):
        return ""
    aside = SetAside.objects.aggregate(ever=Count("pk"), restored=Count("restored_at"))
    return f"{newest} {aside['ever']} {aside['restored']} {[study.pk for study in _watched()]}"


def _watched() -> QuerySet[Study]:
    """Closing a study, or revising its rubric, is acting on it."""
    studies = Study.objects.filter(kind=Study.Kind.RATINGS, revisions=None)
    return studies.exclude(state=Study.State.CLOSED).order_by("-pk")[:MOST_STUDIES]


def find_poor_kappas(progress: Progress, *, mark: str) -> dict[str, Any]:
    from annotation.audit.loading import findings_of

    studies, poor, began = list(_watched()), [], time.monotonic()
    for done, study in enumerate(studies):
        progress(done / len(studies))
        findings = findings_of(study)
        found = (_poor(study, findings, judge) for judge in [None, *findings.scores.judges])
        poor += [asdict(each) for each in found if each]
    earlier = Job.objects.filter(work=work_name(find_poor_kappas), state=Job.State.DONE)
    earlier.exclude(pk__in=earlier.order_by("-pk").values("pk")[:1]).delete()  # Pages read one.
    rest = max(LEAST_REST_S, REST_FOR_EACH_SECOND * (time.monotonic() - began))
    return {"poor": poor, "rests_until": time.time() + rest}


def _poor(study: Study, findings: "Findings", judge: str | None) -> PoorKappa | None:
    """A judge is not blamed where people disagree too: there, the rubric comes first."""
    rows = [
        row
        for row in findings.rows(judge)
        if row.judge_name == judge
        and row.subject.decision.verdict == "revise"
        and not (judge and row.audit.people.decision.verdict == "revise")
    ]
    if not rows:
        return None
    rows.sort(key=lambda row: row.subject.decision.kappa.value or 0)
    kappa, names = rows[0].subject.decision.kappa, [row.name for row in rows]
    interval = list(kappa.interval or ())
    return PoorKappa(study.pk, judge, names, rows[0].number, kappa.value or 0, interval)
