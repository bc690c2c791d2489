"""Finding runs, and pinning them as baselines."""

from django.db.models import Max, Q, QuerySet

from evalhub.decisions.gate.models import Pin
from evalhub.decisions.gate.outcomes import some
from evalhub.decisions.gate.policy import Screen, load_policy
from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.names import clean_name
from scoring.runs.models import Run


def history() -> QuerySet[Pin]:
    return Pin.objects.select_related("run__set_version__eval_set").order_by("-pk")


def current_pins() -> QuerySet[Pin]:
    newest = Pin.objects.values("name").annotate(newest=Max("pk")).values("newest")
    return history().filter(pk__in=newest)


@exclusive()
def pin(run: Run, name: str, *, by: str) -> Pin:
    name = clean_name(name, "baseline")
    if name.isdecimal():
        raise BadInput("A baseline's name can't be a number, since that would mean a run.")
    if same := current_pins().filter(name=name, run=run).first():
        return same
    record("pinned a baseline", f"{name}: {run.model}, run {run.pk}", by=by)
    return Pin.objects.create(name=name, run=run, by=by)


def find_run(reference: str, *, beside: Run | None = None) -> Run:
    """By id, baseline name, alias or snapshot: the newest run of that name.

    If there is a choice, it takes one on the set of `beside`, or else one that is no screening.
    """
    runs = Run.objects.visible().select_related("set_version__eval_set").order_by("-pk")
    if reference.isprintable() and reference:
        is_id = reference.isdecimal() and len(reference) < 18
        if is_id and (run := runs.filter(pk=int(reference)).first()):
            return run
        if pinned := current_pins().filter(name=reference).first():
            return pinned.run
        if run := _newest_named(reference, runs, beside):
            return run
    known = some([*current_pins().values_list("name", flat=True), *(r.model for r in runs[:20])])
    raise BadInput(
        f"“{reference}” is no file, run id, baseline, alias or snapshot. "
        f"Known: {known or 'no run yet'}."
    )


def _newest_named(name: str, runs: QuerySet[Run], beside: Run | None) -> Run | None:
    named = Q(alias=name) | Q(model=name)
    runs = runs.filter(named)
    if beside:
        others = runs.exclude(pk=beside.pk)
        alike = others.filter(set_version__eval_set=_set_of(beside))
        return alike.first() or others.first() or runs.first()
    screenings = screening_runs(load_policy().screen)
    run = runs.exclude(pk__in=screenings).first() or runs.first()
    # An older run's pass must not stand in for one that never finished.
    unfinished = Run.objects.filter(named, ready=False, launch__isnull=False)
    if newer := unfinished.exclude(pk__in=screenings).filter(pk__gt=run.pk if run else 0).last():
        raise BadInput(
            f"Run {newer.pk} of “{name}” is not finished. Finish it, or give a run's id."
        )
    return run


def screening_runs(policy: Screen) -> QuerySet[Run]:
    """Finished or not, the newest first."""
    name, _, number = (policy.set or "").partition("@")
    runs = Run.objects.filter(set_version__eval_set__name=name).order_by("-pk")
    return runs.filter(set_version__number=int(number)) if number.isdecimal() else runs


def usual_pin(run: Run) -> Pin | None:
    """The newest baseline on the run's set; for a run without a set, on some of its cases.

    A run that is pinned itself would pass against itself, so it gets what its name meant before.
    """
    current = current_pins()
    before = Q(name__in=current.filter(run=run).values("name"))
    pins = history().filter(Q(pk__in=current.values("pk")) | before).exclude(run=run)
    if run.set_version:
        return pins.filter(run__set_version__eval_set=_set_of(run)).first()
    return pins.filter(run__outputs__case__in=run.outputs.values("case")).first()


def _set_of(run: Run) -> int | None:
    return run.set_version.eval_set_id if run.set_version else None
