"""What a run's scorecards add up to: a pass rate for each line, never a total."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from scoring.runs.models import Output, Scorecard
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
