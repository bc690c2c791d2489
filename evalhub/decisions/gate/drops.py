"""Each metric held against the baseline's, and against a minimum if the policy sets one."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import partial

from evalhub.decisions.compare.results import AGREES, UNAUDITED, Metric, Results, metrics_of
from evalhub.decisions.gate.outcomes import Finding, Status, some_cases
from evalhub.decisions.gate.policy import REGRESSIONS, WHOLE_RUBRIC, Gate
from scoring.names import counted
from scoring.stats.comparing import ALPHA, Difference, difference
from scoring.stats.estimates import FEWEST_CASES
from scoring.stats.means import Series, with_interval
from scoring.stats.powered import mean_of

MOST_UNJUDGED = 0.05  # Of the candidate's drawable outputs, beyond the baseline's share.


class Unmeasured(Exception):
    """Its text says why a metric has no scores that the gate may use."""


def metric_findings(candidate: Results, baseline: Results | None, gate: Gate) -> Iterator[Finding]:
    metrics = metrics_of(filter(None, (candidate, baseline)))
    for metric in metrics:
        if metric.name in gate.minimums:
            yield _against_minimum(metric, candidate, gate.minimums[metric.name])
        if baseline and metric.name not in gate.ignore:
            yield _against_baseline(metric, candidate, baseline, gate)
        elif not baseline and metric.name not in (*gate.minimums, *gate.hard_checks):
            why, required = "there is no baseline, and it has no minimum", gate.requires(metric)
            if required or not metric.is_rate:
                yield _unmeasured("rubric", metric.name, why, required=required)
    if baseline is None:
        why = "there is no baseline. Pin one, or give one"
        yield _unmeasured("baseline", "A drop in any metric", why, required=False)
    if all(metric.is_rate for metric in metrics):
        why = "no output has a rating, and checks alone can pass a poor model"
        yield _unmeasured("rubric", "The rubric", why, required=WHOLE_RUBRIC in gate.require)
    names = [metric.name for metric in metrics]
    needed = {*gate.require, *gate.minimums}
    for name in sorted(
        {*needed, *gate.tolerances, *gate.ignore} - {*names, WHOLE_RUBRIC, REGRESSIONS}
    ):
        hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(name, names, 1))
        yield _unmeasured("policy", name, f"no output has it{hint}", required=name in needed)


def _unmeasured(rule: str, name: str, why: str, *, required: bool) -> Finding:
    if required:
        sentence = f"{name} went unmeasured, and the policy requires it: {why}."
        return Finding(rule, name, Status.INCONCLUSIVE, sentence)
    return Finding(rule, name, Status.UNMEASURED, f"{name} went unmeasured: {why}.")


def _evidence(metric: Metric, *models: Results) -> tuple[list[Series], str]:
    """The same kind of scores for each model, and words for where they come from."""
    found = []
    for model, role in zip(models, ("candidate", "baseline"), strict=False):
        if (series := model.headline(metric)) is None:
            raise Unmeasured(f"the {role} has no score for it")
        found.append(series)
    if metric.is_rate:
        return found, ""
    if len({model.rated.rubric_hash for model in models}) > 1:
        rubrics = " and ".join(model.rated.rubric for model in models)
        raise Unmeasured(f"the two were rated under different rubric versions, {rubrics}")
    judge = models[0].rated.judge if len({model.rated.judge for model in models}) == 1 else ""
    if min(series.rated_cases for series in found) >= FEWEST_CASES:
        if judge:
            return found, f" by people's ratings, corrected with judge {judge}"
        return [series.without_judge() for series in found], " by people's ratings"
    too_few = f"people rated under {FEWEST_CASES} cases"
    if not judge:
        raise Unmeasured(f"{too_few}, and no one judge rated {'both' if models[1:] else 'it'}")
    verdicts = {model.rated.audits.get(metric.name) for model in models}
    verdict = next((v for v in ("revise", AGREES, "unsure") if v in verdicts), UNAUDITED)
    if verdict != AGREES:
        raise Unmeasured(f"{too_few}, and the audit verdict of judge {judge} is “{verdict}”")
    return [series.judge_alone() for series in found], f" by judge {judge}, whose audit agrees"


def _against_baseline(metric: Metric, candidate: Results, baseline: Results, gate: Gate) -> Finding:
    rule = "baseline" if metric.is_rate else "rubric"
    unmeasured = partial(_unmeasured, rule, metric.name, required=gate.requires(metric))
    try:
        (ours, theirs), source = _evidence(metric, candidate, baseline)
    except Unmeasured as why:
        return unmeasured(str(why))
    found, tolerance = difference(ours, theirs), gate.tolerance(metric)
    change = found.estimate.value
    if change is None or found.units < FEWEST_CASES:
        return unmeasured(f"only {counted(found.units, 'case has', 'cases have')} it for both")
    finding, allowed = partial(Finding, rule, metric.name), metric.distance(tolerance)
    said = f"{metric.name} is {_moved(metric, found)}{source}"
    if found.estimate.below(-tolerance):
        fell = sorted(zip(found.moves.tolist(), found.cases.tolist(), strict=True))[:3]
        worst, ids = some_cases(candidate.cases[code] for move, code in fell if move < 0)
        said += f": beyond the tolerance of {allowed}."
        return finding(Status.FAIL, said + f" It fell most on {worst}." * bool(worst), ids, said)
    if _judged_less(metric, candidate, baseline):
        fewer = "the judge rated fewer of its outputs than of the baseline's, perhaps not the worst"
        return finding(Status.INCONCLUSIVE, f"{said}, but {fewer}. Have it rate the rest.")
    if found.worst >= -tolerance:
        return finding(Status.PASS, f"{said}.")
    too_few = f"too few cases to rule out a drop of more than {allowed}"
    # What applies to a corner of the set would hold up every candidate, however large the set.
    is_corner = metric.is_rate and 2 * found.units < min(candidate.size, baseline.size)
    if is_corner and change >= -tolerance:
        return unmeasured(f"it applies to only {found.units:,}: {too_few}")
    if (gap := abs(change + tolerance)) < tolerance / 10 or not gap:
        advice = "It is so near the tolerance that only very many more cases would settle it."
    else:
        needed = found.cases_to_show(gap, ALPHA if change > -tolerance else ALPHA / 2)
        advice = f"About {needed:,} cases in all would likely settle it."
    if found.estimate.below(0):
        too_few = f"a real drop, on too few cases to tell whether it is more than {allowed}"
    return finding(Status.INCONCLUSIVE, f"{said}: {too_few}. {advice}")


def _judged_less(metric: Metric, *models: Results) -> bool:
    """Where a judge's own scores decide, outputs that it failed on must not help the candidate."""
    both = [series for model in models if (series := model.headline(metric))]
    if metric.is_rate or min(series.rated_cases for series in both) >= FEWEST_CASES:
        return False
    ours, theirs = (s.judge_alone().rated.sum() / max((~s.broken).sum(), 1) for s in both)
    return bool(ours < theirs - MOST_UNJUDGED)


def _moved(metric: Metric, found: Difference) -> str:
    change, cases = found.estimate.value or 0, counted(found.units, "case")
    if not change:
        return f"level with the baseline on {cases}"
    low, high = (
        f"{100 * end:+.1f}" if metric.is_rate else f"{end:+.2f}"
        for end in found.estimate.interval or ()
    )
    way = f"{metric.distance(abs(change))} {'above' if change > 0 else 'below'}"
    return f"{way} the baseline (95% interval {low} to {high}, {cases})"


def _against_minimum(metric: Metric, candidate: Results, minimum: float) -> Finding:
    try:
        [series], source = _evidence(metric, candidate)
    except Unmeasured as why:
        return _unmeasured("minimum", metric.name, str(why), required=True)
    mean = with_interval(mean_of(series), series.scale)
    if mean.value is None or mean.interval is None:
        return _unmeasured("minimum", metric.name, "too few cases have it", required=True)
    if mean.below(minimum):
        status, side = Status.FAIL, "under"
    elif mean.above(minimum):
        status, side = Status.PASS, "over"
    else:
        status, side = Status.INCONCLUSIVE, "on too few cases to tell it from"
    ends = " to ".join(map(metric.level, mean.interval))
    said = f"{metric.name} is {metric.level(mean.value)} (95% interval {ends}){source}"
    return Finding(
        "minimum", metric.name, status, f"{said}, {side} the minimum of {metric.level(minimum)}."
    )
