"""Scheduled re-runs, and holding each finished run against its reference."""

from typing import Any

from django.db.models import Max, QuerySet

from evalhub.decisions.alerts.models import Alert, Check
from evalhub.decisions.alerts.policy import Policy, load_policy
from evalhub.decisions.alerts.raising import clear_alert, raise_alert
from evalhub.decisions.alerts.snapshots import alert_snapshot
from evalhub.decisions.rollouts.models import Move
from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.hashing import digest
from scoring.jobs.models import Job
from scoring.jobs.running import Progress
from scoring.runs.models import Run

BY = "the schedule"
KINDS = (Alert.Kind.METRIC, Alert.Kind.LATENCY, Alert.Kind.ERRORS)


def rerun(progress: Progress, key: str) -> None:
    """Real calls, since the cache would hide all drift."""
    from scoring.runs import launching

    wanted = next((each for each in load_policy().reruns if each.key == key), None)
    if wanted is None:
        return
    terms: dict[str, Any] = wanted.model_dump(include={"template", "samples", "spending_cap"})
    try:
        plan = launching.plan(wanted.set, wanted.model, fresh=True, **terms)
    except BadInput as refusal:
        raise_alert(Alert.Kind.SCHEDULE, [key], f"{wanted} can't be re-run: {refusal}")
        raise
    run = launching.run_now(plan, by=BY, watch=progress)
    if run.launch.job.state == Job.State.FAILED:
        # A provider's message may quote a prompt, so it stays on the run's page.
        sentence = f"The re-run of {wanted} stopped, with {run.size:,} of {plan.calls:,} outputs."
        raise_alert(Alert.Kind.SCHEDULE, [key], sentence, f"/runs/{run.pk}/")
    elif run.launch.job.state == Job.State.DONE:
        clear_alert(Alert.Kind.SCHEDULE, [key])
        check_runs(lambda share: progress(1))


def unchecked() -> QuerySet[Run]:
    finished = Run.objects.visible().filter(launch__job__state=Job.State.DONE)
    return finished.filter(drift=None).order_by("pk")


def check_runs(progress: Progress) -> None:
    policy = load_policy()
    runs = list(unchecked().select_related("set_version__eval_set"))
    for done, run in enumerate(runs):
        progress(done / len(runs))
        check(run, policy)


def check(run: Run, policy: Policy) -> None:
    series = digest(run.alias, run.set_version_id, run.template_hash, run.parameters)
    earlier = Check.objects.filter(run__alias=run.alias).select_related("run").order_by("pk")
    reference = earlier.filter(series=series, is_reference=True).last()
    move = Move.objects.filter(alias=run.alias).order_by("pk").last()
    on_record = move is not None and move.after["snapshot"] == run.model
    if reference and on_record and reference.run.model != run.model:
        reference = None  # The team chose this change, so a new normal begins.
    findings = _compare(run, reference.run, policy) if reference else []
    answered = sorted(set(run.outputs.values_list("call__snapshot", flat=True)) - {None, ""})
    with exclusive():
        if Check.objects.filter(run=run).exists():
            return
        history = list(earlier.values_list("run__model", "answered"))
        known = [snapshot for _, snapshots in history for snapshot in snapshots]
        expected = on_record and all(model != run.model for model, _ in history)
        found = Check.objects.create(
            run=run,
            series=series,
            reference=reference.run if reference else None,
            is_reference=reference is None,
            answered=answered,
            findings=findings,
        )
        if known and not expected and (new := [each for each in answered if each not in known]):
            alert_snapshot(run.alias, new[0], known[-1], f"in run {run.pk}")
        _tell(found)


def _compare(run: Run, reference: Run, policy: Policy) -> list[dict[str, Any]]:
    from evalhub.decisions.alerts import drift
    from evalhub.decisions.compare.stored import of_run
    from evalhub.decisions.compare.stored_ratings import rated_studies

    shared = [study for study in rated_studies(run) if study in rated_studies(reference)]
    new, old = (of_run(each, next(iter(shared), None)) for each in (run, reference))
    samples = _samples(run), _samples(reference)
    cases = (run.size + run.errors) // samples[0]
    return drift.findings(drift.between_runs(new, old, policy, cases=cases, samples=samples))


def _samples(run: Run) -> int:
    return run.outputs.aggregate(most=Max("sample"))["most"]


def _tell(found: Check) -> None:
    """One alert for each kind of drift, since a broken model fails many checks at once."""
    from evalhub.decisions.alerts.drift import in_words

    run = found.run
    for kind in KINDS:
        if drifted := [in_words(each) for each in found.drifted if each["kind"] == kind]:
            more = f"; and {len(drifted) - 3} more" if drifted[3:] else ""
            sentence = (
                f"“{run.alias}” drifted on {run.set_version}: {'; '.join(drifted[:3])}{more}."
            )
            raise_alert(kind, [found.series], sentence, found.address)
        else:
            clear_alert(kind, [found.series])


@exclusive()
def accept(run_id: int, *, by: str) -> Check:
    """Make a run the reference, so that later ones are held against it."""
    found = Check.objects.filter(run=run_id).first()
    if found is None:
        raise BadInput(f"Run {run_id} has not been checked for drift.")
    Check.objects.filter(series=found.series).update(is_reference=False)
    found.is_reference = True
    found.save(update_fields=["is_reference"])
    for kind in KINDS:
        clear_alert(kind, [found.series])
    record("accepted a run as normal", f"run {run_id} of “{found.run.alias}”", by=by)
    return found
