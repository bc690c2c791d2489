"""Krippendorff's alpha and Fleiss' kappa, which treat people as interchangeable."""

from dataclasses import dataclass

import numpy as np

from scoring.stats.estimates import Floats, Ints
from scoring.stats.measures import distances
from scoring.stats.pairs import Pairs


@dataclass(frozen=True)
class Reliability:
    """Each is None when no two people share an output, or all their scores are one level."""

    alpha_nominal: float | None = None
    alpha_ordinal: float | None = None
    alpha_interval: float | None = None
    fleiss: float | None = None  # Also None when the number of people an output varies.


def reliability(pairs: Pairs, people: Ints) -> Reliability:
    """From every two people on an output, and the number of people on each output."""
    sizes = np.flatnonzero(np.bincount(people)[1:]) + 1
    # Each score counts once in all, however many others it is paired with.
    coincidences = np.zeros((len(pairs.labels),) * 2)
    for size in sizes[sizes > 1]:
        table = pairs.where(people[pairs.item] == size).table()
        coincidences += (table + table.T) / (size - 1)
    counts = coincidences.sum(axis=0)
    if np.count_nonzero(counts) < 2:
        return Reliability()

    def agreement(distance: Floats, partners: float) -> float:
        return float(1 - partners * (coincidences * distance).sum() / (counts @ distance @ counts))

    # Alpha draws a score's chance partner from the other scores; Fleiss draws it from all.
    scores = counts.sum()
    nominal = distances(len(counts), "none")
    return Reliability(
        alpha_nominal=agreement(nominal, scores - 1),
        alpha_ordinal=agreement(_squared_gaps(counts.cumsum() - counts / 2), scores - 1),
        alpha_interval=agreement(_squared_gaps(np.array(pairs.labels, dtype=float)), scores - 1),
        fleiss=agreement(nominal, scores) if len(sizes) == 1 else None,
    )


def _squared_gaps(positions: Floats) -> Floats:
    return np.subtract.outer(positions, positions) ** 2
