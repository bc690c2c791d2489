"""Finding the items behind a figure: a cell of the matrix, or all that raters dispute."""

from collections.abc import Sequence

import numpy as np

from annotation.audit.scores import Scores
from scoring.stats.pairs import among_people, with_people


def worst_cell(table: Sequence[Sequence[int]]) -> tuple[int, int]:
    """The cell that holds the most disagreement, distant levels weighing more."""
    row, column = np.indices(np.shape(table))
    counts = np.array(table)
    weight = counts * (row - column) ** 2
    return divmod(int((weight if weight.any() else counts).argmax()), len(table))


def cell_items(
    scores: Scores, dimension: int, judge: str | None, row: int, column: int
) -> list[int]:
    """Items counted in one cell. Rows and columns are places on the scale, as in the matrix."""
    ratings = scores.ratings(dimension)
    pairs = with_people(ratings, scores.rater_number(judge)) if judge else among_people(ratings)
    a, b = (
        (pairs.a, pairs.b)
        if judge
        else (np.minimum(pairs.a, pairs.b), np.maximum(pairs.a, pairs.b))
    )
    return np.unique(ratings.item[pairs.entry_a[(a == row) & (b == column)]]).tolist()


def disputed_items(scores: Scores, judge: str | None, dimension: int | None = None) -> list[int]:
    """Items on which people differ (or the judge differs from them), the widest gaps first."""
    items, place = np.unique(scores.item, return_inverse=True)
    gaps = np.zeros(len(items))
    for number in range(len(scores.dimensions)) if dimension is None else [dimension]:
        ratings = scores.ratings(number)
        pairs = with_people(ratings, scores.rater_number(judge)) if judge else among_people(ratings)
        widest = np.zeros(len(items))
        entries = place[scores.scored(number)][pairs.entry_a]
        np.maximum.at(widest, entries, (pairs.a - pairs.b) ** 2)
        gaps += widest
    order = np.argsort(-gaps, kind="stable")
    return items[order[gaps[order] > 0]].tolist()
