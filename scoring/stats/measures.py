"""Cohen's kappa and the mean difference, in the form that the bootstrap resamples."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from scoring.stats.bootstrap import EXACT_CASES, Scores
from scoring.stats.estimates import Floats, independent_units
from scoring.stats.pairs import Pairs

Weights = Literal["none", "linear", "quadratic"]

NOTHING_SHARED = "No output has the scores that this figure compares."
MOST_MARGINS = 512  # Raters × levels. Each costs a column in every draw.


def distances(levels: int, weights: Weights) -> Floats:
    """What each cell of the table counts as a disagreement."""
    steps = np.abs(np.subtract.outer(np.arange(levels), np.arange(levels))).astype(float)
    return {"none": steps.clip(max=1), "linear": steps, "quadratic": steps**2}[weights]


def chance(margins: Floats, distance: Floats) -> Floats:
    """The mean distance between two scores drawn at random from two different sides.

    `margins[..., side, level]` counts scores. With two sides this is Cohen's chance disagreement,
    and with more who all rate everything it is Conger's.
    """
    others = np.einsum("...sk->...k", margins)[..., None, :] - margins
    apart = (others.reshape(-1, len(distance)) @ distance).reshape(margins.shape)
    sizes = np.einsum("...sk->...s", margins)
    pairings = np.einsum("...s,...sk->...", sizes, others)
    return np.einsum("...sk,...sk->...", margins, apart) / pairings


def kappa(disagreement: Floats, margins: Floats, distance: Floats) -> Floats:
    """Kappa from the summed distance of the pairs and their margins, for any number of tables."""
    pairs = np.einsum("...sk->...", margins) / 2
    return 1 - disagreement / pairs / chance(margins, distance)


class Kappa:
    """Cohen's kappa of some pairs."""

    def __init__(self, pairs: Pairs, weights: Weights = "none") -> None:
        self.pairs, self.margins = _ordered_sides(pairs)
        self.sides = len(self.margins)
        self.table = pairs.table()
        self.distance = distances(len(pairs.labels), weights)
        self.value = self.weighted(weights)

    def weighted(self, weights: Weights) -> float | None:
        """The estimate under any weights, without an interval."""
        if np.count_nonzero(self.margins.sum(axis=0)) < 2:
            return None
        distance = distances(len(self.table), weights)
        return float(kappa((self.table * distance).sum(), self.margins, distance))

    @property
    def why_undefined(self) -> str:
        if not len(self.pairs):
            return NOTHING_SHARED
        level = self.pairs.labels[self.pairs.a[0]]
        return f"Kappa is undefined: every score is {level}, so chance alone would agree as well."

    def sums(self, scores: Scores, rows: int) -> Floats:
        disagreement = _add(scores, self.distance[scores.a, scores.b], rows)
        levels, width = len(self.table), self.margins.size
        cells = scores.side_a * levels + scores.a, scores.side_b * levels + scores.b
        if self._linear:
            share = self._shares_of_chance().ravel()
            expected = _add(scores, share[cells[0]] + share[cells[1]], rows)
            return np.column_stack([disagreement, expected])
        first, second = (
            np.bincount(scores.row * width + cell, scores.mass, rows * width) for cell in cells
        )
        return np.column_stack([disagreement, (first + second).reshape(rows, width)])

    def from_sums(self, sums: Floats) -> Floats:
        if self._linear:
            disagreement, expected = sums.T
            # On a handful of outputs a tangent can stray, so hold kappa between −1 and 1.
            return 1 - (disagreement / expected.clip(min=1e-12)).clip(0, 2)
        return kappa(sums[:, 0], sums[:, 1:].reshape(-1, *self.margins.shape), self.distance)

    @cached_property
    def _linear(self) -> bool:
        """Whether to follow chance along its tangent: two sums a case, whatever the scale."""
        _, units, _ = independent_units(self.pairs.case, self.pairs.item)
        return units > EXACT_CASES or self.margins.size > MOST_MARGINS

    def _shares_of_chance(self) -> Floats:
        """What one more score, by side and level, adds to the pairs' summed chance distance."""
        expected = chance(self.margins, self.distance)
        others = self.margins.sum(axis=0) - self.margins
        pairings = self.margins.sum(axis=1) @ others.sum(axis=1)
        slope = 2 * others @ (self.distance - expected) / pairings
        shares = expected / 2 + len(self.pairs) * slope
        return np.round(shares * 2**24) / 2**24  # Such numbers add up alike in any order.


class MeanDifference:
    """The mean of b minus a, in the scale's own points."""

    sides = 2
    why_undefined = NOTHING_SHARED

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        self.points = np.array(pairs.labels, dtype=float)
        differences = self.points[pairs.b] - self.points[pairs.a]
        self.value = float(differences.mean()) if len(pairs) else None

    def sums(self, scores: Scores, rows: int) -> Floats:
        differences = self.points[scores.b] - self.points[scores.a]
        return np.column_stack([_add(scores, differences, rows), _add(scores, 1.0, rows)])

    def from_sums(self, sums: Floats) -> Floats:
        return sums[:, 0] / sums[:, 1]


def _add(scores: Scores, values: Floats | float, rows: int) -> Floats:
    return np.asarray(np.bincount(scores.row, scores.mass * values, rows), dtype=float)


def _ordered_sides(pairs: Pairs) -> tuple[Pairs, Floats]:
    """Number the sides by their margins, so that who is called what cannot reach the draws."""
    levels = len(pairs.labels)
    if not len(pairs):
        return pairs, np.zeros((0, levels))
    size = (max(pairs.side_a.max(), pairs.side_b.max()) + 1) * levels
    margins = np.bincount(pairs.side_a * levels + pairs.a, minlength=size)
    margins += np.bincount(pairs.side_b * levels + pairs.b, minlength=size)
    margins = margins.reshape(-1, levels)
    order = np.lexsort(margins.T)  # Sides with no score come first, and are dropped.
    absent = np.count_nonzero(~margins.any(axis=1))
    number = np.argsort(order) - absent
    renumbered = replace(pairs, side_a=number[pairs.side_a], side_b=number[pairs.side_b])
    return renumbered, margins[order[absent:]].astype(float)
