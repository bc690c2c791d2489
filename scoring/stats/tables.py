"""What one confusion table says: its kappas, its raw agreement, and whether kappa misleads."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.stats.bootstrap import estimate
from scoring.stats.estimates import Estimate, distinct
from scoring.stats.measures import Kappa
from scoring.stats.pairs import Pairs

DOMINANT_SHARE = 0.8


@dataclass(frozen=True)
class Dominance:
    """One level holds so many of the scores that kappa misleads."""

    level: int
    share: float
    sentence: str


@dataclass(frozen=True)
class Agreement:
    """How well the two scores of some pairs agree."""

    n: int  # Outputs.
    pairs: int  # Pairs of scores.
    cases: int
    kappa: Estimate  # Cohen's, unweighted.
    kappa_linear: float | None
    kappa_quadratic: float | None
    raw_agreement: float | None  # The share of pairs with equal scores.
    table: tuple[tuple[int, ...], ...]  # Counts of pairs, in the order of the scale.
    dominance: Dominance | None

    def as_json(self) -> dict[str, Any]:
        return {
            "n": self.n,
            "pairs": self.pairs,
            "cases": self.cases,
            **self.kappa.as_json("kappa"),
            "kappa_linear": self.kappa_linear,
            "kappa_quadratic": self.kappa_quadratic,
            "raw_agreement": self.raw_agreement,
        }


def summarise(pairs: Pairs) -> Agreement:
    kappa = Kappa(pairs)
    return Agreement(
        n=distinct(pairs.item),
        pairs=len(pairs),
        cases=distinct(pairs.case),
        kappa=estimate(kappa),
        kappa_linear=kappa.weighted("linear"),
        kappa_quadratic=kappa.weighted("quadratic"),
        raw_agreement=_raw_agreement(kappa) if len(pairs) else None,
        table=tuple(map(tuple, kappa.table.tolist())),
        dominance=_dominance(kappa) if len(pairs) else None,
    )


def _raw_agreement(kappa: Kappa) -> float:
    return float(np.trace(kappa.table) / kappa.table.sum())


def _dominance(kappa: Kappa) -> Dominance | None:
    shares = kappa.margins.sum(axis=0) / kappa.margins.sum()
    level, share = kappa.pairs.labels[shares.argmax()], float(shares.max())
    if share < DOMINANT_SHARE:
        return None
    sentence = (
        f"{share:.0%} of the scores are {level}, so kappa rests on the few others and can "
        f"mislead: read it beside the raw agreement of {_raw_agreement(kappa):.0%}."
    )
    return Dominance(level, share, sentence)
