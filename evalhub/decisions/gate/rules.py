"""The gate's rules, on a candidate and perhaps a baseline."""

from collections import Counter
from collections.abc import Iterator

from evalhub.decisions.compare.budgets import Budgets, spending
from evalhub.decisions.compare.results import Kind, Metric, Results
from evalhub.decisions.gate.drops import metric_findings
from evalhub.decisions.gate.outcomes import Finding, Outcome, Status, some, some_cases
from evalhub.decisions.gate.policy import REGRESSIONS, Gate, Policy
from evalhub.decisions.gate.regressions import regression_findings
from scoring.names import counted


def decide(candidate: Results, baseline: Results | None, policy: Policy) -> Outcome:
    findings = [
        *completeness(candidate, baseline, policy.gate.min_cases),
        *_hard_checks(candidate, policy.gate),
        *metric_findings(candidate, baseline, policy.gate),
        *regression_findings(candidate, baseline, required=REGRESSIONS in policy.gate.require),
        *_budgets(candidate, policy.budgets),
    ]
    return Outcome(candidate.name, baseline.name if baseline else "", findings)


def completeness(candidate: Results, baseline: Results | None, fewest: int) -> list[Finding]:
    """Whatever is absent may be what was hard, so it never passes."""
    samples = Counter(candidate.case.tolist())
    gaps = dict(_gaps_against(candidate, samples, baseline)) if baseline else {}
    if missing := candidate.missing:
        gaps["set"] = (
            f"There is no output for {counted(len(missing), 'case')} of "
            f"{candidate.provenance.set_version}: {some(missing)}. Run the missing cases."
        )
    if candidate.errors:
        gaps["errors"] = (
            f"{counted(candidate.errors, 'call')} ended in a provider error, which is no score. "
            "Run the model again."
        )
    if len(samples) < fewest:
        gaps["size"] = f"Too few cases: {len(samples)}, and it takes at least {fewest}. Add cases."
    if gaps:
        return [Finding("cases", what, Status.INCONCLUSIVE, why) for what, why in gaps.items()]
    whole = f"{counted(len(candidate.case), 'output')} on {counted(len(samples), 'case')}."
    return [Finding("cases", "complete", Status.PASS, whole)]


def _gaps_against(
    candidate: Results, samples: Counter[int], baseline: Results
) -> Iterator[tuple[str, str]]:
    theirs = Counter(baseline.case.tolist())
    absent = {baseline.cases[code].name for code in theirs.keys() - samples.keys()}
    changed = absent & {candidate.cases[code].name for code in samples}
    if missing := absent - changed - set(candidate.missing):
        count = f"{len(missing):,} of the baseline's {counted(len(theirs), 'case')}"
        yield "missing", f"The candidate is missing {count}: {some(missing)}. Run it on them."
    if changed:
        count = counted(len(changed), "case has", "cases have")
        cause = f"{count} another prompt or other expectations than in the baseline"
        yield "changed", f"{cause}: {some(changed)}. Run both on the same cases."
    usual = max(samples.values(), default=0)
    if thin := [code for code, count in samples.items() if count < min(usual, theirs[code])]:
        names = some(candidate.cases[code].name for code in thin)
        cause = f"Samples are missing from {counted(len(thin), 'case')}, where others have {usual}"
        yield "samples", f"{cause}: {names}. Run the missing samples."
    if baseline.errors:
        cause = f"{counted(baseline.errors, 'call')} of the baseline ended in a provider error"
        yield "baseline errors", f"{cause}. Run it again, or pin a complete run."
    if baseline.provenance.scorer_version != candidate.provenance.scorer_version:
        yield (
            "scorer",
            "The two were scored by different scorer versions. Export the baseline again.",
        )


def _hard_checks(candidate: Results, gate: Gate) -> Iterator[Finding]:
    for name in gate.hard_checks:
        if (series := candidate.series.get(Metric(Kind.CHECK, name))) is None:
            yield Finding("hard check", name, Status.UNMEASURED, f"{name} applies to no output.")
            continue
        failed = series.case[series.score == 0].tolist()
        share = len(failed) / len(series)
        found = f"{name} fails on {len(failed):,} of {counted(len(series), 'output')} ({share:.1%})"
        limit = f"the limit of {100 * gate.max_failure_rate:g}%"
        if share <= gate.max_failure_rate:
            yield Finding("hard check", name, Status.PASS, f"{found}, within {limit}.")
            continue
        names, ids = some_cases(candidate.cases[code] for code in failed)
        said, advice = f"{found}, over {limit}.", ""
        if 2 * candidate.cut_off >= len(failed):
            cut_off = counted(candidate.cut_off, "reply was", "replies were")
            advice = f" {cut_off} cut off: try a higher token cap."
        sentence = f"{said} Look at {names}.{advice}"
        yield Finding("hard check", name, Status.FAIL, sentence, ids, said + advice)


def _budgets(candidate: Results, budgets: Budgets) -> Iterator[Finding]:
    for spend in spending(candidate, budgets):
        if spend.budget is None:
            continue
        subject, budget = f"{spend.title} ({spend.key})", f"its budget of {spend.limit}"
        if spend.used.value is None:
            status, said = Status.INCONCLUSIVE, f"went unmeasured, so it can't be held to {budget}"
        elif spend.over:
            status, said = Status.FAIL, f"is {spend.shown}, over {budget}"
        elif spend.lacking:
            unknown = f"is unknown for {counted(spend.lacking, 'output')}"
            status, said = Status.INCONCLUSIVE, f"{unknown}, so it can't be held to {budget}"
        else:
            status, said = Status.PASS, f"is {spend.shown}, within {budget}"
        yield Finding("budget", spend.key, status, f"{subject} {said}.")
