"""The metrics that applications report, and how far each may move."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from scoring.errors import BadInput

RATES = ("success", "tool_success", "extraction_accuracy")
AMOUNTS = ("manual_edits", "latency_ms", "cost_usd")
SAMPLE_RATIO = "sample_ratio"  # No metric: the candidate's reporting users against control's.
DEFAULTS = (
    *(f"{rate}=-0.02" for rate in RATES),
    *("manual_edits=+0.05", "latency_ms=+20%", "cost_usd=+20%", f"{SAMPLE_RATIO}=-10%"),
)
SLOW = re.compile(r"latency_over_([0-9]{1,9})ms")  # The share of requests that are slower.
MOST_METRICS = 40
METRIC_NAME = "[a-z][a-z0-9_]{0,63}"
WRITTEN = re.compile(
    rf"({METRIC_NAME})=(?:(off|higher|lower)|([+-])([0-9]{{1,9}}(?:\.[0-9]{{1,9}})?)(%?))"
)


def is_rate(metric: str) -> bool:
    return metric in RATES or bool(SLOW.fullmatch(metric))


def slowness(metrics: Iterable[str], latency_ms: float | None) -> dict[str, float]:
    """One request's value for each of these metrics that follows from its latency."""
    limits = filter(None, map(SLOW.fullmatch, metrics))
    return {} if latency_ms is None else {m[0]: float(latency_ms > int(m[1])) for m in limits}


@dataclass(frozen=True)
class Guardrail:
    """With no tolerance it is a goal: the candidate has to be shown better."""

    metric: str
    worse: int  # The sign of a change for the worse.
    tolerance: float
    relative: bool
    required: bool  # A default counts only if the application reports its metric.

    @property
    def limit(self) -> float:
        return self.worse * self.tolerance

    def __str__(self) -> str:
        if not self.tolerance:
            return "must be lower" if self.worse > 0 else "must be higher"
        amount = f"{self.tolerance * 100:g}%" if self.relative else f"{self.tolerance:g}"
        if is_rate(self.metric) and not self.relative:
            amount = f"{self.tolerance * 100:g} points"
        return f"may {'rise' if self.worse > 0 else 'fall'} by at most {amount}"


def read_guardrails(written: Iterable[str]) -> list[Guardrail]:
    """The defaults, changed by such as `success=-0.01`, `cost_usd=off` and `thumbs_up=higher`."""
    found = dict(_read(text, required=False) for text in DEFAULTS)
    found |= dict(_read(text, required=True) for text in written)
    guardrails = [guardrail for guardrail in found.values() if guardrail]
    if not 1 <= sum(guardrail.metric != SAMPLE_RATIO for guardrail in guardrails) <= MOST_METRICS:
        raise BadInput(f"A rollout has from 1 to {MOST_METRICS} guardrails.")
    return guardrails


def _read(text: str, *, required: bool) -> tuple[str, Guardrail | None]:
    if not (match := WRITTEN.fullmatch(text.strip())):
        raise BadInput(
            f"{text[:80]!r} is no guardrail. Write success=-0.02 (may fall by 0.02), "
            "latency_ms=+20% (may rise by 20%), success=higher, cost_usd=lower or cost_usd=off."
        )
    metric, word, sign, amount, percent = match.groups()
    if word == "off":
        return metric, None
    worse = 1 if word == "lower" or sign == "+" else -1
    if metric in (RATES if worse > 0 else AMOUNTS) or (worse < 0 and SLOW.fullmatch(metric)):
        way = "falls, so write - or “higher”" if worse > 0 else "rises, so write + or “lower”"
        raise BadInput(f"{text}: {metric} gets worse as it {way}.")
    tolerance = float(amount or 0) / (100 if percent else 1)
    if metric == SAMPLE_RATIO and not (percent and worse < 0 and 0 < tolerance < 1):
        raise BadInput(f"{text}: write the share of users that may be lost, such as -10%, or off.")
    if is_rate(metric) and tolerance >= 1 and not (percent and worse > 0):
        raise BadInput(f"{text} could never break: a rate runs from 0 to 1, so 2 points is 0.02.")
    relative = bool(percent) or (bool(word) and metric in ("latency_ms", "cost_usd"))
    return metric, Guardrail(metric, worse, tolerance, relative, required)
