"""From ratings to one score an output: people's mean, and a judge's own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotation.audit.findings import Findings
from evalhub.decisions.compare.results import Kind, Metric
from scoring.errors import BadInput
from scoring.stats.estimates import Floats, Ints, Mask
from scoring.stats.means import Series


@dataclass(frozen=True)
class RubricScores:
    """Tables with a row for each output and a column for each dimension. NaN is no score."""

    dimensions: Sequence[str]
    scale: Sequence[int]
    people: Floats
    judge: Floats | None

    def series(self, rows: Ints, case: Ints, broken: Mask) -> dict[Metric, Series]:
        """For one model's rows, every dimension on which somebody scored some model."""
        ends, found = (min(self.scale), max(self.scale)), {}
        for column, name in enumerate(self.dimensions):
            tables = [table[:, column] for table in (self.people, self.judge) if table is not None]
            if not np.isnan(tables).all():
                people, *judge = (scores[rows] for scores in tables)
                found[Metric(Kind.DIMENSION, name)] = Series(case, people, broken, ends, *judge)
        return found


def by_output(place: Ints, table: Floats, outputs: int) -> Floats:
    """Average the ratings in `table`, each of which is of the output at `place`."""
    given = ~np.isnan(table)
    totals = [np.bincount(place, column, outputs) for column in np.where(given, table, 0).T]
    counts = [np.bincount(place, column, outputs) for column in given.T]
    with np.errstate(invalid="ignore"):
        return np.divide(totals, counts).T


def audit_verdicts(findings: Findings, judge: str) -> dict[str, str]:
    """The judge's verdict on each dimension where it shares an output with a person."""
    if judge not in findings.scores.judges:
        return {}
    rows = findings.rows(judge)
    return {r.name: r.judge.decision.verdict.value for r in rows if r.judge and r.judge.agreement.n}


def refuse_unknown_judge(judge: str | None, judges: Sequence[str]) -> None:
    if judge is not None and judge not in judges:
        known = ", ".join(sorted(judges)[:20]) or "none"
        raise BadInput(f"No judge named “{judge}” has rated these outputs. Judges: {known}.")
