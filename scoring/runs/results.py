"""What a run's scorecards add up to: a pass rate for each line, never a total."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import QuerySet

from scoring.runs.models import Output, Run, Scorecard
from scoring.stats.proportions import Rate, rate
from scoring.svg.scorecard.card import LINES, SCORER_VERSION


@dataclass(frozen=True)
class LineRate:
    key: str
    title: str
    passed: Rate
    not_measured: int


def current_scorecards(outputs: QuerySet[Output]) -> QuerySet[Scorecard]:
    return Scorecard.objects.filter(output__in=outputs, scorer_version=SCORER_VERSION)


def rates_of(run: Run) -> tuple[Sequence[LineRate], dict[str, Rate]]:
    """By line and by text check. They are kept until the run gains an output or a scorecard."""
    cards = Scorecard.objects.filter(output__run=run, scorer_version=SCORER_VERSION)
    return _rates(run.pk, (run.written_at, run.size, cards.count()))


@lru_cache(maxsize=64)
def _rates(run_id: int, stamp: object) -> tuple[Sequence[LineRate], dict[str, Rate]]:
    outputs = Output.objects.filter(run=run_id)
    return line_rates(outputs), check_rates(outputs)


def line_rates(outputs: QuerySet[Output]) -> Sequence[LineRate]:
    """Rates are over the outputs on which a line could be measured."""
    rows = current_scorecards(outputs).values_list("output__case_id", *LINES)
    table = np.array(list(rows), dtype=float).reshape(-1, len(LINES) + 1)
    rates = []
    for (key, title), column in zip(LINES.items(), table[:, 1:].T, strict=True):
        measured = ~np.isnan(column)
        passed = rate(column[measured], table[measured, 0].astype(np.int64))
        rates.append(LineRate(key, title, passed, int((~measured).sum())))
    return rates


def check_rates(outputs: QuerySet[Output]) -> dict[str, Rate]:
    """For text cases: each check's pass rate, over the outputs that it applies to."""
    results = defaultdict(list)
    for case, checks in outputs.filter(scorecard=None, case__kind="text").values_list(
        "case_id", "checks"
    ):
        for name, passed in checks.items():
            if passed is not None:
                results[name].append((passed, case))
    return {name: rate(*np.array(rows, dtype=np.int64).T) for name, rows in sorted(results.items())}
