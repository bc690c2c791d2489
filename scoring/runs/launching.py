"""Starting and resuming runs.

    wanted = plan("core@3", "fast", template="draw", samples=2)
    estimate(wanted).estimate.cost_usd       # A range, or None if the prices are unknown.
    run = start(wanted, by="lee")            # A worker does it.
    run = run_now(wanted, by="lee", watch=progress)  # Or this thread does, scoring included.

`run.launch.state` is queued, running, done, stopped or cancelled, and `run.launch.job` has the
progress and the reason for a stop. A run becomes `ready` when every call has a reply or an error;
`errors` counts the latter. Starting the same plan again gives the same run, and makes only the
calls that it lacks. A `fresh` plan gives a new run of real calls, unless one is still under way.

To do more when the run ends, pass as `work` a function of (progress, run_id, **arguments) that
calls `carry_out(progress, run_id)` first. Resuming keeps it.
"""

from collections.abc import Callable
from typing import Any

from django.utils.module_loading import import_string

from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.jobs import running
from scoring.jobs.models import Job
from scoring.jobs.running import Progress
from scoring.runs.calls.ledger import check_cap
from scoring.runs.making import carry_out
from scoring.runs.models import Launch, Run
from scoring.runs.plans import Plan, estimate, plan, plan_of

__all__ = [
    "Plan",
    "cancel",
    "carry_out",
    "estimate",
    "find_run",
    "plan",
    "resume",
    "resume_now",
    "run_now",
    "settle",
    "start",
]
Work = Callable[..., Any]


def start(plan: Plan, *, by: str, work: Work = carry_out, **arguments: Any) -> Run:
    same = Launch.objects.filter(identity=plan.identity).order_by("pk")
    with exclusive():
        launch = same.last()
        if launch is None or (plan.fresh and not launch.job.is_active):
            launch = _new_launch(plan)
        elif launch.job.is_active and not running.waiting().filter(pk=launch.job_id).exists():
            _refuse_other_terms(launch, plan, work, arguments)
            return launch.run
        else:
            running.cancel(launch.job)
            if work is carry_out and launch.job.state != Job.State.DONE:  # What was to follow it.
                work, arguments = import_string(launch.job.work), launch.job.arguments
        launch.config_path = str(plan.config_path or "")
        launch.batch, launch.spending_cap, launch.settled = plan.batch, plan.spending_cap, False
        return _queue(launch, "started", by, work, arguments)


def run_now(
    plan: Plan,
    *,
    by: str,
    watch: Progress = lambda share: None,
    work: Work = carry_out,
    **arguments: Any,
) -> Run:
    """Returns when the run has ended, however it did. Don't call it within a transaction."""
    job = running.run_here(lambda: start(plan, by=by, work=work, **arguments).launch.job, watch)
    return find_run(job.arguments["run_id"])


def resume(run: Run, *, by: str, spending_cap: float | None = None) -> Run:
    """Make the calls that it lacks, those that ended in an error too. A cap replaces the old."""
    launch = find_run(run.pk).launch
    if launch.missing:
        check_cap(plan_of(launch).model, spending_cap)
    return _again(
        run, "resumed", by, settled=False, spending_cap=spending_cap or launch.spending_cap
    )


def resume_now(
    run: Run, *, by: str, watch: Progress = lambda share: None, spending_cap: float | None = None
) -> Run:
    running.run_here(lambda: resume(run, by=by, spending_cap=spending_cap).launch.job, watch)
    return find_run(run.pk)


def settle(run: Run, *, by: str) -> Run:
    """End a stopped run with the outputs that it has. Those that it lacks count as errors."""
    if not find_run(run.pk).size:
        raise BadInput(f"Run {run.pk} has no output to keep.")
    return _again(run, "ended early", by, settled=True)


def cancel(run: Run) -> None:
    running.cancel(find_run(run.pk).launch.job)


def find_run(number: int) -> Run:
    """A run that evalhub made, finished or not."""
    runs = Run.objects.exclude(launch=None).select_related("launch__job", "set_version__eval_set")
    if 0 < number < 2**63 and (run := runs.filter(pk=number).first()):
        return run
    raise BadInput(f"evalhub has made no run {number}. `evalhub runs` lists them.")


def _new_launch(plan: Plan) -> Launch:
    model, template = plan.model, plan.template
    run = Run.objects.create(
        model=model.snapshot,
        source=model.provider.name,
        set_version=plan.version,
        alias=model.name,
        template=template.name,
        template_hash=template.version,
        parameters=model.parameters,
    )
    return Launch(
        run=run,
        identity=plan.identity,
        content_hash=plan.content_hash,
        model_version=model.version,
        texts={"system": template.system, "user": template.user},
        samples=plan.samples,
        calls=plan.calls,
        fresh=plan.fresh,
    )


def _refuse_other_terms(launch: Launch, plan: Plan, work: Work, arguments: dict[str, Any]) -> None:
    """Waiting for a run that is under way must not drop what was asked for."""
    job = launch.job
    same_work = (job.work, job.arguments) == (
        running.work_name(work),
        arguments | {"run_id": launch.pk},
    )
    if plan.spending_cap not in (None, launch.spending_cap) or not (same_work or work is carry_out):
        raise BadInput(f"Run {launch.pk} is doing this now, on other terms. Wait, or cancel it.")


@exclusive()
def _again(run: Run, action: str, by: str, **terms: Any) -> Run:
    launch = find_run(run.pk).launch
    job = launch.job
    if job.state == Job.State.RUNNING and not running.waiting().filter(pk=job.pk).exists():
        if any(getattr(launch, name) != value for name, value in terms.items()):
            raise BadInput(f"Run {run.pk} is under way. Cancel it first.")
        return launch.run
    running.cancel(job)
    for name, value in terms.items():
        setattr(launch, name, value)
    return _queue(launch, action, by, import_string(job.work), job.arguments)


def _queue(launch: Launch, action: str, by: str, work: Work, arguments: dict[str, Any]) -> Run:
    run = launch.run
    launch.job = running.enqueue(work, background=False, **arguments | {"run_id": run.pk})
    launch.summary = None
    launch.save()
    record(action, f"run {run.pk}: {run.alias} on {run.set_version}", by=by)
    return run
