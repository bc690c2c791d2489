"""All that is known of one model's outputs, whether from runs, a study or a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from annotation.audit.scores import Facet
from scoring.stats.estimates import Floats, Ints, Mask, sorted_once
from scoring.stats.means import Series
from scoring.stats.verdicts import Verdict
from scoring.svg.scorecard.card import CHECKS, LINES

ALL_CHECKS = "all_checks"  # Passed by an output that passes every check that applies to it.
AGREES, UNAUDITED = Verdict.AGREES.value, "unaudited"
NOT_FLAGGED = "not_flagged"
AMOUNTS = ("cost_usd", "latency_ms", "bytes")


class Kind(StrEnum):
    DIMENSION = "dimensions"
    CHECK = "checks"
    LINE = "lines"


class Metric(NamedTuple):
    kind: Kind
    name: str

    @property
    def title(self) -> str:
        if self.kind is Kind.LINE:
            return LINES.get(self.name, self.name)
        return "All checks" if self == EVERY_CHECK else self.name

    @property
    def is_rate(self) -> bool:
        return self.kind is not Kind.DIMENSION

    @property
    def style(self) -> str:
        """How a page writes its figures."""
        return "percent" if self.is_rate else "plain"

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"

    def level(self, value: float) -> str:
        return f"{value:.1%}" if self.is_rate else f"{value:.2f}"

    def distance(self, value: float) -> str:
        return f"{100 * value:.1f} points" if self.is_rate else f"{value:.2f} of a level"


EVERY_CHECK = Metric(Kind.CHECK, ALL_CHECKS)


class CaseFacts(NamedTuple):
    name: str  # A stand-in for a private case, whose name may quote its prompt.
    id: int | None = None  # In the workspace.


@dataclass(frozen=True)
class Provenance:
    snapshot: str
    runs: tuple[int, ...] = ()
    set_version: str = ""
    template: str = ""
    template_hash: str = ""  # Empty where the template is unknown.
    parameters: dict[str, Any] = field(default_factory=dict)
    scorer_version: int | None = None


@dataclass(frozen=True)
class Rated:
    """Where a model's rubric scores come from."""

    rubric: str = ""
    rubric_hash: str = ""
    judge: str = ""
    audits: dict[str, str] = field(default_factory=dict)  # The judge's verdict, by dimension.


@dataclass(eq=False)
class Results:
    """Arrays have one entry for each output."""

    name: str
    provenance: Provenance
    case: Ints
    cases: Mapping[int, CaseFacts]
    series: dict[Metric, Series] = field(default_factory=dict)
    amounts: dict[str, Floats] = field(default_factory=dict)  # One for each of AMOUNTS.
    tags: dict[str, Facet] = field(default_factory=dict)
    rated: Rated = field(default_factory=Rated)
    # Only for outputs in the workspace: their ids, and which have nothing to rate.
    output: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    is_broken: Mask = field(default_factory=lambda: np.empty(0, bool))
    broken: int = 0  # Without those cut off.
    cut_off: int = 0
    errors: int = 0
    unscored: int = 0
    missing: list[str] = field(default_factory=list)  # Cases of its set that have no output.
    picked: list[int] = field(default_factory=list)  # Cases chosen for failing, so not in means.
    # By regression case: what it is kept for, and the lowest that people gave it on each count.
    targets: dict[int, list[dict[str, Any]]] = field(default_factory=dict)
    reviews: dict[int, dict[str, float]] = field(default_factory=dict)

    @cached_property
    def size(self) -> int:
        """How many cases it has outputs for."""
        return len(sorted_once(self.case))

    @cached_property
    def left_out(self) -> list[int]:
        """Its picked cases, unless it has no others."""
        picked = np.intersect1d(self.case, self.picked).tolist() if self.picked else []
        return picked if len(picked) < self.size else []

    def cases_by(self, tag: str) -> dict[str, Ints]:
        """For each of the tag's values, its cases in rising order."""
        facet = self.tags.get(tag) or Facet.of([])
        return {name: sorted_once(self.case[facet.group == n]) for name, n in facet.present.items()}

    def headline(self, metric: Metric) -> Series | None:
        """The metric on the cases that stand for ordinary use."""
        series = self.series.get(metric)
        if series is not None and self.left_out:
            series = series.where(~np.isin(series.case, self.left_out))
        return series or None

    def trusted(self, metric: Metric) -> Series | None:
        """For figures by case: people's scores, and where it agrees with them, the judge's too."""
        series = self.series.get(metric)
        if series is None or series.judge is None or self.rated.audits.get(metric.name) != AGREES:
            return series
        return replace(series, score=np.where(series.rated, series.score, series.judge), judge=None)


def case_code(case_hash: str) -> int:
    """The same number for a case in every workspace and file."""
    return int(case_hash[:15], 16)


def metrics_of(models: Iterable[Results]) -> list[Metric]:
    """Dimensions in their rubric's order, then checks, then lines."""
    found = dict.fromkeys(metric for model in models for metric in model.series)
    known = [ALL_CHECKS, *CHECKS, *LINES]

    def place(metric: Metric) -> tuple[int, int, str]:
        within = known.index(metric.name) if metric.name in known else len(known)
        kind = list(Kind).index(metric.kind)
        return (kind, within, metric.name) if metric.is_rate else (kind, 0, "")

    return sorted(found, key=place)


def check_series(
    case: Ints, patterns: Sequence[Mapping[str, bool | None]], pattern: Ints, *, whole: bool = True
) -> dict[Metric, Series]:
    """Each check, on the outputs that it applies to. Outputs share a few `patterns` of results."""
    if whole:
        patterns = [{**each, ALL_CHECKS: _passes_all(each)} for each in patterns]
    series = {}
    for name in {name for each in patterns for name in each}:
        passed = np.array([each.get(name) for each in patterns], dtype=float)[pattern]
        if (applies := ~np.isnan(passed)).any():
            unbroken = np.zeros(applies.sum(), bool)
            series[Metric(Kind.CHECK, name)] = Series(case[applies], passed[applies], unbroken)
    return series


def _passes_all(checks: Mapping[str, bool | None]) -> bool:
    """But for portability, which is only checked where somebody asked."""
    return all(passed is not False for name, passed in checks.items() if name != "portable")


def line_series(case: Ints, table: Floats) -> dict[Metric, Series]:
    """`table` has a column for each line. A reply with no picture counts as broken on all."""
    scored: Mask = ~np.isnan(table[:, 0])
    case, table = case[scored], table[scored]
    every = {
        Metric(Kind.LINE, name): Series(case, column, table[:, 0] == 0)
        for name, column in zip(LINES, table.T, strict=True)
    }
    return {metric: series for metric, series in every.items() if series.rated.any()}


def tag_columns(patterns: Sequence[Mapping[str, str]], pattern: Ints) -> dict[str, Facet]:
    tags = sorted({tag for each in patterns for tag in each})
    return {tag: Facet.of([each.get(tag, "") for each in patterns]).take(pattern) for tag in tags}
