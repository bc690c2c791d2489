"""The workspace's state, for Prometheus. Labels hold no case, prompt or person."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, Max
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily

from annotation.triage.queue import Filter
from evalhub.decisions.alerts.models import Alert, Check
from evalhub.decisions.rollouts.models import Rollout
from evalhub.decisions.rollouts.steering import evidence_of
from scoring.jobs.models import Job

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
GAUGES = {
    "alerts_open": ("Open alerts.", "kind"),
    "webhook_failures": ("Open alerts whose last delivery failed.", ""),
    "jobs": ("Jobs in the background.", "state"),
    "failures_open": ("Outputs in the failure queue.", ""),
    "rollout_percent": ("The candidate's percentage of an alias's users.", "alias snapshot"),
    "rollout_users": ("Users measured.", "alias arm"),
    "rollout_metric": ("A metric's mean over users.", "alias arm metric"),
    "rollout_guardrail": ("1 for each guardrail's status.", "alias metric status"),
    "rollout_sample_ratio_p": ("The always-valid p-value of even arms.", "alias"),
    "drift_run_timestamp_seconds": ("When the newest checked run ended.", "alias set template"),
    "drift_value": ("A figure of that run: a rate, a level or ms.", "alias set template figure"),
    "drifted": ("1 if that figure has drifted.", "alias set template figure"),
}
Sample = tuple[str, list[str], float]


class Gauges:
    """Read from the database at each scrape, so that every web worker says the same."""

    def collect(self) -> list[GaugeMetricFamily]:
        families = {
            name: GaugeMetricFamily(f"evalhub_{name}", text, labels=labels.split())
            for name, (text, labels) in GAUGES.items()
        }
        for name, labels, value in (*_queues(), *_rollouts(), *_drift()):
            families[name].add_metric(labels, value)
        return list(families.values())


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(Gauges())
    return generate_latest(registry)


def _queues() -> Iterator[Sample]:
    alerts = Counter(Alert.objects.open().values_list("kind", flat=True))
    for kind in Alert.Kind.values:
        yield "alerts_open", [kind], alerts[kind]
    yield "webhook_failures", [], Alert.objects.open().exclude(delivery_error="").count()
    jobs = dict(Job.objects.values_list("state").annotate(Count("pk")))
    for state in Job.State.values:
        yield "jobs", [state], jobs.get(state, 0)
    yield "failures_open", [], Filter().failures().count()


def _rollouts() -> Iterator[Sample]:
    for rollout in Rollout.objects.filter(state=Rollout.State.RUNNING).prefetch_related("sums"):
        alias, evidence = rollout.alias, evidence_of(rollout)
        yield "rollout_percent", [alias, rollout.candidate["snapshot"]], rollout.percent
        yield "rollout_users", [alias, "control"], rollout.control_users
        yield "rollout_users", [alias, "candidate"], rollout.candidate_users
        yield "rollout_sample_ratio_p", [alias], evidence.ratio_p
        for sums in rollout.sums.all():
            yield "rollout_metric", [alias, sums.arm, sums.metric], sums.total / sums.users
        for reading in evidence.readings:
            if reading.guardrail:
                yield "rollout_guardrail", [alias, reading.metric, reading.status.value], 1


def _drift() -> Iterator[Sample]:
    series = Check.objects.values("run__alias", "run__set_version", "run__template")
    newest = Check.objects.filter(pk__in=series.annotate(last=Max("pk")).values("last"))
    for check in newest.select_related("run__set_version__eval_set"):
        labels = [check.run.alias, str(check.run.set_version), check.run.template]
        yield "drift_run_timestamp_seconds", labels, check.run.written_at.timestamp()
        for name, finding in {each["name"]: each for each in check.findings}.items():
            yield "drift_value", [*labels, name], finding["value"]
            yield "drifted", [*labels, name], finding["drifted"]
