"""Finding the items behind a figure: a cell of the matrix, or all that raters dispute."""

from collections.abc import Sequence

import numpy as np

from annotation.audit.scores import Scores
from scoring.stats.estimates import Ints
from scoring.stats.pairs import Pairs, among_people, with_people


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
    pairs, item = _pairs(scores, dimension, judge)
    return sorted(set(item[(pairs.a == row) & (pairs.b == column)].tolist()))


def disputed_items(scores: Scores, judge: str | None, dimension: int | None = None) -> list[int]:
    """Items on which people differ (or the judge differs from them), the widest gaps first."""
    gaps = np.zeros(scores.item.max(initial=0) + 1, np.int64)
    for number in range(len(scores.dimensions)) if dimension is None else [dimension]:
        pairs, item = _pairs(scores, number, judge)
        widest = np.zeros_like(gaps)
        np.maximum.at(widest, item, (pairs.a - pairs.b) ** 2)
        gaps += widest
    items = np.flatnonzero(gaps)
    return items[np.argsort(-gaps[items], kind="stable")].tolist()


def _pairs(scores: Scores, dimension: int, judge: str | None) -> tuple[Pairs, Ints]:
    """With each pair's item."""
    ratings = scores.ratings(dimension)
    pairs = with_people(ratings, scores.rater_number(judge)) if judge else among_people(ratings)
    return pairs, ratings.item[pairs.entry_a]
