"""What is due. The server calls `tick` once a minute, and a worker does what it queues."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from evalhub.decisions.alerts import runs, webhook
from evalhub.decisions.alerts.models import Alert, Chore
from evalhub.decisions.alerts.policy import Policy, load_policy
from evalhub.decisions.alerts.raising import clear_alert, raise_alert
from evalhub.decisions.rollouts.models import Rollout
from evalhub.decisions.rollouts.steering import review_later
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.jobs.models import Job
from scoring.jobs.running import Progress, enqueue, run_waiting
from scoring.ratings.models import Rater, Rating

HOUR = timedelta(hours=1)


def tick() -> None:
    """With nothing due it only reads, and any number of processes may call it at once."""
    for rollout in Rollout.objects.filter(state=Rollout.State.RUNNING, automatic=True):
        if rollout.reviewed_at < rollout.step_ends_at <= timezone.now() and rollout.candidate_users:
            _queue(f"rollout {rollout.pk}", review_later, rollout=rollout.pk)
    try:
        policy = load_policy()
    except BadInput as mistake:
        sentence = f"Re-runs, drift checks and webhooks have stopped. {mistake}"
        raise_alert(Alert.Kind.SCHEDULE, ["config"], sentence, once=True)
        return
    clear_alert(Alert.Kind.SCHEDULE, ["config"])
    if policy.has_webhook and webhook.due().exists():
        _queue("webhook", webhook.deliver_due)
    if unchecked := list(runs.unchecked().values_list("pk", flat=True)):
        _queue("runs", runs.check_runs, mark=f"{len(unchecked)} to {unchecked[-1]}")
    if Rater.objects.filter(is_judge=True).exists():
        newest = Rating.objects.order_by("pk").values_list("pk", flat=True).last()
        _queue("judges", check_judges, mark=str(newest), every=HOUR, background=True)
    for rerun in policy.reruns:
        _queue(rerun.key, runs.rerun, every=timedelta(hours=rerun.every_hours), key=rerun.key)


def check_judges(progress: Progress) -> None:
    from evalhub.decisions.alerts import judges

    judges.check_judges(progress)


def check_all(progress: Progress) -> None:
    """The checks that make no call, whether or not they are due."""
    runs.check_runs(lambda share: progress(share / 2))
    check_judges(lambda share: progress((1 + share) / 2))


def catch_up(*, rerun: bool) -> None:
    """Do in this process what a server would have done by now. With `rerun`, every re-run too."""
    policy = load_policy()
    for each in policy.reruns if rerun else ():
        queue_rerun(each.key, policy)
    queue_check()
    for _ in ("re-runs and checks", "the webhooks that those call for"):
        tick()
        run_waiting(pk__in=Chore.objects.values("job"))


def queue_check() -> None:
    _queue("everything", check_all)


def queue_rerun(key: str, policy: Policy) -> None:
    """Now, and the schedule counts from now."""
    if key not in (rerun.key for rerun in policy.reruns):
        raise BadInput("That re-run is no longer in evalhub.toml.")
    _queue(key, runs.rerun, key=key)


def _queue(
    name: str, work: Any, *, mark: str = "", every: timedelta = timedelta(), **arguments: Any
) -> None:
    """Not while it is under way, nor sooner than `every`, nor twice for one `mark` of its input."""

    def is_due() -> bool:
        if not (last := Chore.objects.select_related("job").filter(name=name).first()):
            return True
        age = timezone.now() - last.queued_at
        if age < every or (last.job and last.job.is_active):
            return False
        try_again = last.job is not None and last.job.state != Job.State.DONE and age > HOUR
        return not mark or mark != last.mark or try_again

    if is_due():
        with exclusive():
            if is_due():
                Chore(name=name, job=enqueue(work, **arguments), mark=mark).save()
