"""Gating a workspace's run, on record."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from annotation.studies.cover import covered_outputs
from annotation.studies.models import Study
from evalhub.decisions.compare.results import Results
from evalhub.decisions.compare.stored import finish_scoring, of_run
from evalhub.decisions.compare.stored_ratings import rated_studies
from evalhub.decisions.gate.baseline_file import write_baseline
from evalhub.decisions.gate.baselines import current_pins, find_run, usual_pin
from evalhub.decisions.gate.files import policy_baseline
from evalhub.decisions.gate.models import GateResult
from evalhub.decisions.gate.outcomes import Finding, Outcome, Status
from evalhub.decisions.gate.policy import Policy, load_policy
from evalhub.decisions.gate.rules import decide
from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.evalsets.exporting import record_export
from scoring.hashing import digest
from scoring.names import counted
from scoring.runs.models import Output, Run
from scoring.runs.scoring import unscored

SCORED_AT_ONCE = 100


def gate_run(run: Run, *, baseline: Run | Results | str | None = None, by: str) -> GateResult:
    """Text names a run's id, a pinned baseline, an alias or a snapshot: never a file.

    Without a baseline, it takes the policy's, or else the newest one pinned on the run's set.
    """
    policy = load_policy()
    against, pinned_as = _baseline(run, baseline, policy)
    runs = [each.pk for each in (run, against) if isinstance(each, Run)]
    if isinstance(against, Run):
        ours, theirs = _studies(run, against)
        label = f"{against.model}, run {against.pk}"
        against = results_of(against, policy, theirs)
        against.name = f"{pinned_as} ({label})" if pinned_as else label
    else:
        ours = _study_like(run, against)
    judge = policy.gate.judge or (against and against.rated.judge) or None
    outcome = decide(results_of(run, policy, ours, judge), against, policy)
    findings = _to_store(outcome, runs)
    with exclusive():
        record(f"gated ({outcome.verdict})", f"{run.model}, run {run.pk}", by=by)
        return GateResult.objects.create(
            run=run,
            baseline=outcome.baseline,
            verdict=outcome.verdict.value,
            reasons=outcome.reasons,
            findings=findings,
            by=by,
        )


def _to_store(outcome: Outcome, runs: Sequence[int]) -> list[dict[str, Any]]:
    """Its findings. For `covering`, one that names cases has their outputs, and another wording."""
    stored = outcome.as_json()["findings"]
    for each, finding in zip(stored, outcome.findings, strict=True):
        if finding.cases:
            outputs = Output.objects.filter(run__in=runs, case__in=finding.cases)
            each["outputs"] = sorted(outputs.values_list("pk", flat=True))
            each["unnamed"] = finding.unnamed
    return stored


def outcome_of(result: GateResult) -> Outcome:
    findings = [
        Finding(each["rule"], each["subject"], Status(each["status"]), each["sentence"])
        for each in result.findings
    ]
    return Outcome(result.run.model, result.baseline, findings)


def results_of(
    run: Run, policy: Policy, study: Study | None = None, judge: str | None = None
) -> Results:
    """The run, wholly scored, with the ratings of the study, or of the newest that rated it."""
    finish_scoring(run.outputs.all())
    return of_run(run, study or _study_like(run, None), judge or policy.gate.judge)


def export_baseline(run: Run, *, by: str) -> Iterator[bytes]:
    results = results_of(run, load_policy())
    if not results.size:
        raise BadInput(f"Run {run.pk} has no outputs, so it can't be a baseline.")
    record_export(f"the baseline of run {run.pk}", by=by)
    return write_baseline(results)


def why_unscored(run: Run) -> str:
    """A web request scores a few outputs itself, and leaves more to the background work."""
    if (left := unscored().filter(run=run).count()) <= SCORED_AT_ONCE:
        return ""
    return f"Run {run.pk} has {counted(left, 'output')} still to score. Try again soon."


def why_covered(run: Run, rater_id: int) -> str:
    """A baseline file holds every output's scores, so it waits until none is covered."""
    if not covered_outputs(rater_id).filter(run=run).exists():
        return ""
    return (
        f"Run {run.pk} has outputs that you may still be asked to rate, and its baseline file "
        "holds their scores. Uncover them, close their study, or run "
        f"`evalhub export baseline {run.pk}`."
    )


def _baseline(
    run: Run, given: Run | Results | str | None, policy: Policy
) -> tuple[Run | Results | None, str]:
    """The baseline, and the name that it is pinned under, if it was found by that."""
    given = given or policy_baseline(policy)
    if not given:
        usual = usual_pin(run)
        return (usual.run, usual.name) if usual else (None, "")
    if not isinstance(given, str):
        return given, ""
    return find_run(given, beside=run), given * current_pins().filter(name=given).exists()


def _studies(run: Run, baseline: Run) -> tuple[Study | None, Study | None]:
    """One study that rated both, or else one for each under the same rubric version."""
    pairs = product(rated_studies(run), rated_studies(baseline))
    alike = [(a, b) for a, b in pairs if a.rubric == b.rubric]
    return next(iter([(a, b) for a, b in alike if a == b] or alike), (None, None))


def _study_like(run: Run, baseline: Results | None) -> Study | None:
    studies, wanted = rated_studies(run), baseline and baseline.rated.rubric_hash
    alike = [study for study in studies if digest(study.rubric.definition) == wanted]
    return next(iter(alike or studies), None)
