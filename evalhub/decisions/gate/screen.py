"""The screen: a cheap public set that rules a model out before anyone spends time on it."""

from dataclasses import dataclass, replace
from typing import Any

from evalhub.decisions.compare.results import Results, metrics_of
from evalhub.decisions.gate.outcomes import Status
from evalhub.decisions.gate.policy import Screen
from evalhub.decisions.gate.rules import completeness
from scoring.errors import BadInput
from scoring.stats.estimates import FEWEST_CASES, Estimate
from scoring.stats.means import plain_mean, with_interval


@dataclass(frozen=True)
class Screening:
    verdict: Status
    sentence: str
    share: Estimate
    bar: float

    @property
    def label(self) -> str:
        if self.verdict is Status.PASS:
            return "not ruled out" if self.is_near_bar else "worth testing"
        return "ruled out" if self.verdict is Status.FAIL else "inconclusive"

    @property
    def is_near_bar(self) -> bool:
        return self.verdict is Status.PASS and not self.share.above(self.bar)

    def as_json(self) -> dict[str, Any]:
        said = {"verdict": self.verdict.value, "reasons": [self.sentence], "bar": self.bar}
        return said | self.share.as_json("pass_rate")


def bar_of(policy: Screen) -> float:
    if policy.bar is None:
        raise BadInput("The screen has no bar. Set `bar` under [screen] in evalhub.toml.")
    return policy.bar


def screen(results: Results, policy: Screen) -> Screening:
    """Only a whole interval under the bar rules a model out: the gate comes later."""
    bar = bar_of(policy)
    metric = next((m for m in metrics_of([results]) if m.is_rate and m.name == policy.metric), None)
    series = metric and results.headline(metric)
    share = with_interval(plain_mean(series) if series else None, (0, 1))
    gaps = [f for f in completeness(results, None, FEWEST_CASES) if f.status is not Status.PASS]
    if results.unscored:
        return Screening(Status.INCONCLUSIVE, "Its outputs are still being scored.", share, bar)
    if gaps:
        return Screening(Status.INCONCLUSIVE, " ".join(f.sentence for f in gaps), share, bar)
    if share.interval is None or share.units < FEWEST_CASES:
        why = f"{policy.metric} applies to under {FEWEST_CASES} of its cases."
        return Screening(Status.INCONCLUSIVE, why, share, bar)
    low, high = share.interval
    found = f"it passes {policy.metric} on {share.value:.1%} (95% interval {low:.1%} to {high:.1%})"
    side = "under" if share.below(bar) else "over" if share.above(bar) else "too near to tell from"
    screening = Screening(Status.FAIL if share.below(bar) else Status.PASS, "", share, bar)
    said = f"{results.name} is {screening.label}: {found}, {side} the bar of {100 * bar:g}%."
    return replace(screening, sentence=said)
