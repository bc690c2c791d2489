"""What a run's scorecards add up to: a pass rate for each line, never a total."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import IntegerField, QuerySet, TextField, Value
from django.db.models.functions import Cast, Coalesce

from scoring.runs.models import Output, Run, Scorecard
from scoring.stats.estimates import Floats, Ints
from scoring.stats.proportions import Rate, rate
from scoring.svg.scorecard.card import LINES, SCORER_VERSION


@dataclass(frozen=True)
class LineRate:
    key: str
    title: str
    passed: Rate
    not_measured: int


def lines_of(outputs: QuerySet[Output], key: str = "pk") -> tuple[Ints, Floats]:
    """For each output with a current scorecard: its `key`, and a row of 1, 0 or NaN by line."""
    scored = outputs.filter(scorecard__scorer_version=SCORER_VERSION)
    # One number a row loads several times quicker than seven booleans.
    fields = [f"scorecard__{line}" for line in LINES]
    digits: Any = (Coalesce(Cast(name, IntegerField()), 2) * 3**n for n, name in enumerate(fields))
    rows = scored.values_list(key, sum(digits, Value(0)))
    keys, packed = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2).T
    return keys, np.array([0, 1, np.nan])[packed[:, None] // 3 ** np.arange(len(LINES)) % 3]


def scored_count() -> int:
    """It changes whenever an output gains a current scorecard."""
    return Scorecard.objects.filter(scorer_version=SCORER_VERSION).count()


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
    case, table = lines_of(outputs, "case_id")
    rates = []
    for (key, title), column in zip(LINES.items(), table.T, strict=True):
        measured = ~np.isnan(column)
        passed = rate(column[measured], case[measured])
        rates.append(LineRate(key, title, passed, int((~measured).sum())))
    return rates


def check_rates(outputs: QuerySet[Output]) -> dict[str, Rate]:
    """For text cases: each check's pass rate, over the outputs that it applies to."""
    cases, results = defaultdict(list), defaultdict(list)
    texts = outputs.filter(scorecard=None, case__kind="text")
    for case, checks in texts.values_list("case_id", Cast("checks", TextField())):
        cases[checks].append(case)
    for checks, alike in cases.items():  # Few sets of results differ, so each is parsed once.
        for name, passed in json.loads(checks).items():
            if passed is not None:
                results[name].append(np.stack([np.full(len(alike), passed), alike]))
    return {name: rate(*np.hstack(parts)) for name, parts in sorted(results.items())}
