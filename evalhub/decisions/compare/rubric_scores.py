"""From ratings to one score an output: people's mean, and a judge's own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotation.audit.scores import Scores
from evalhub.decisions.compare.results import Kind, Metric
from scoring.errors import BadInput
from scoring.stats.agreement import verdict_on
from scoring.stats.estimates import Floats, Ints, Mask, renumber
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
            if not all(np.isnan(scores).all() for scores in tables):
                people, *judge = (scores[rows] for scores in tables)
                found[Metric(Kind.DIMENSION, name)] = Series(case, people, broken, ends, *judge)
        return found


def by_output(place: Ints, table: Floats, outputs: int) -> Floats:
    """Average the ratings in `table`, each of which is of the output at `place`."""
    rated, number = np.flatnonzero(np.bincount(place)), renumber(place)
    means = np.full((table.shape[1], outputs), np.nan)
    for mean, column in zip(means, table.T, strict=True):
        given = ~np.isnan(column)
        with np.errstate(invalid="ignore"):
            totals = np.bincount(number, np.where(given, column, 0))
            mean[rated] = totals / np.bincount(number, given)
    return means.T


def audit_verdicts(scores: Scores, judge: str) -> dict[str, str]:
    """The judge's verdict on each dimension where it shares an output with a person."""
    if judge not in scores.judges:
        return {}
    rule = (scores.rater_number(judge), scores.weights, scores.threshold)
    found = {name: verdict_on(scores.ratings(n), *rule) for n, name in enumerate(scores.dimensions)}
    return {name: verdict.value for name, verdict in found.items() if verdict}


def refuse_unknown_judge(judge: str | None, judges: Sequence[str]) -> None:
    if judge is not None and judge not in judges:
        known = ", ".join(sorted(judges)[:20]) or "none"
        raise BadInput(f"No judge named “{judge}” has rated these outputs. Judges: {known}.")
