"""Whether figures have drifted. No database here, so that simulations run this very code.

A figure has drifted when its change for the worse is beyond chance, and past its tolerance.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalhub.decisions.alerts.policy import Policy
from evalhub.decisions.compare.results import Results, metrics_of
from scoring.stats.bootstrap import estimate
from scoring.stats.comparing import difference
from scoring.stats.distributions import normal_cdf, normal_quantile
from scoring.stats.estimates import FEWEST_CASES, Estimate, Floats, Ints
from scoring.stats.means import Series, plain_mean
from scoring.stats.measures import Kappa, Weights
from scoring.stats.pairs import Pairs

ALPHA = 0.01  # Shared among one check's figures. Checks recur, so 5% would cry wolf every month.
Show = Callable[[float], str]
RATE: tuple[Show, Show] = "{:.1%}".format, lambda change: f"{100 * change:+.1f}"
PLAIN: tuple[Show, Show] = "{:.2f}".format, "{:+.2f}".format
LOG_TIME: tuple[Show, Show] = (
    lambda level: f"{math.exp(level):,.0f} ms",
    lambda change: f"{math.expm1(change):+.0%}",
)


@dataclass(frozen=True)
class Change:
    kind: str  # Of the alert that it would raise.
    name: str
    before: float
    change: Estimate
    p: float
    worse: int  # The sign of a change for the worse.
    tolerance: float
    style: tuple[Show, Show]


def findings(changes: Sequence[Change]) -> list[dict[str, Any]]:
    """Each change in words and figures, and whether it is drift."""
    rows = []
    for each in changes:
        level, step = each.style
        value = each.change.value or 0
        beyond_chance = each.p < ALPHA / len(changes) and each.change.units >= FEWEST_CASES
        now = each.before + value
        rows.append(
            {
                "kind": each.kind,
                "name": each.name,
                "before": level(each.before),
                "after": level(now),
                "value": math.exp(now) if each.style is LOG_TIME else now,
                "change": step(value) + " points" * (each.style is RATE),
                "interval": " to ".join(map(step, each.change.interval or ())),
                "cases": each.change.units,
                "p": each.p,
                "drifted": beyond_chance and each.worse * value > each.tolerance,
            }
        )
    return rows


def in_words(finding: dict[str, Any]) -> str:
    return "{name} went from {before} to {after} ({change}, interval {interval})".format(**finding)


def between_runs(
    new: Results, old: Results, policy: Policy, *, cases: int, samples: tuple[int, int]
) -> list[Change]:
    """Paired on cases. Each run asked for its `samples` of so many `cases`."""
    changes: list[Change] = []

    def add(kind: str, name: str, a: Series | None, b: Series | None, *rule: Any) -> None:
        if a and b and (found := difference(a, b)).p is not None:
            before = plain_mean(b.on(np.intersect1d(a.cases, b.cases)))
            assert before
            changes.append(Change(kind, name, before.value, found.estimate, found.p, *rule))

    for metric in metrics_of([new, old]):
        rule = (policy.rate_tolerance, RATE) if metric.is_rate else (policy.level_tolerance, PLAIN)
        add("metric", metric.title, new.trusted(metric), old.trusted(metric), -1, *rule)
    slower = math.log1p(policy.latency_tolerance)
    add("latency", "Typical latency", _latency(new), _latency(old), 1, slower, LOG_TIME)
    answered = np.union1d(new.case, old.case)
    errors = (
        _errors(run.case, answered, cases, k) for run, k in zip((new, old), samples, strict=True)
    )
    add("errors", "Error rate", next(errors), next(errors), 1, policy.error_tolerance, RATE)
    return changes


def _plain(case: Ints, values: Floats) -> Series:
    return Series(case, values, np.zeros(len(case), bool))


def _latency(run: Results) -> Series:
    """On a log scale, where one stalled call is not a trend."""
    times = run.amounts["latency_ms"]
    return _plain(run.case[times > 0], np.log(times[times > 0]))


def _errors(case: Ints, answered: Ints, cases: int, samples: int) -> Series:
    outputs = np.bincount(np.searchsorted(answered, case), minlength=cases)
    return _plain(np.arange(len(outputs)), 1 - outputs / samples)


NEWEST_OUTPUTS = 100
FEWEST_OUTPUTS = 30


def of_kappa(
    name: str, pairs: Pairs, times: Any, weights: Weights, policy: Policy
) -> Iterator[Change]:
    """Kappa on the outputs rated last, against all before. `times` has one for each pair."""
    order = np.argsort(times, kind="stable")
    moment = np.zeros(pairs.item.max() + 1, times.dtype)
    moment[pairs.item[order]] = times[order]  # An output's pairs stay together, at their latest.
    newest = moment >= np.sort(moment)[-min(NEWEST_OUTPUTS, len(moment) // 2)]
    if min(newest.sum(), (~newest).sum()) < FEWEST_OUTPUTS:
        return
    new, old = (Kappa(pairs.where(side[pairs.item]), weights) for side in (newest, ~newest))
    change = estimate(new, minus=old)
    if change.value is not None and change.interval and old.value is not None:
        # The interval's end toward zero stands in for a standard error.
        reach = abs(change.interval[change.value < 0] - change.value)
        p = 2 * normal_cdf(-normal_quantile(0.975) * abs(change.value) / reach) if reach else 1
        yield Change("kappa", name, old.value, change, float(p), -1, policy.kappa_tolerance, PLAIN)
