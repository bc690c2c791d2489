"""Simulate studies whose truth is known, and count how often each 95% interval holds it.

    OMP_NUM_THREADS=1 .venv/bin/python benchmarks/interval_coverage.py [--studies N] [PART ...]

Prints Markdown tables. A star marks a cell outside 92–98%.
"""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from unittest.mock import patch

import numpy as np
from numpy.random import Generator, default_rng
from scipy.special import expit, ndtr, ndtri

from scoring.stats import bootstrap, measures
from scoring.stats.bootstrap import estimate
from scoring.stats.bradley_terry import strengths
from scoring.stats.estimates import Estimate
from scoring.stats.measures import Kappa, MeanDifference
from scoring.stats.pairs import among_people, with_people
from scoring.stats.proportions import rate
from scoring.stats.ratings import Rater, Ratings
from scoring.stats.tables import summarise
from scoring.stats.verdicts import Decision, Verdict, decide

JUDGE, RIVAL = 0, 1
HUGE = 1_000_000  # Outputs in the study whose estimates stand for the truth.


@dataclass(frozen=True)
class World:
    """An output's quality is normal, half of it due to its case. Raters see it through noise."""

    name: str
    shares: tuple[float, ...]  # Of the levels.
    outputs: int  # In a case.
    noise: float = 0.35
    people: int = 2  # Two of them rate each output.

    def study(self, cases: int, rng: Generator) -> Ratings:
        case = np.repeat(np.arange(cases), self.outputs)

        def clustered(share: float) -> np.ndarray:
            of_case, of_output = rng.normal(size=cases)[case], rng.normal(size=len(case))
            return np.sqrt(share) * of_case + np.sqrt(1 - share) * of_output

        quality = clustered(0.5)
        first = rng.integers(self.people, size=len(case))
        second = (first + rng.integers(1, self.people, size=len(case))) % self.people
        leniency = np.linspace(-0.1, 0.1, self.people)
        seen = [
            quality + self.noise * clustered(0.5) + 0.15,  # A judge misreads whole cases.
            quality + self.noise * clustered(0.5) * 1.8,
            quality + self.noise * clustered(0) + leniency[first],
            quality + self.noise * clustered(0) + leniency[second],
        ]
        cuts = ndtri(np.cumsum(self.shares)[:-1]) * np.hypot(1, self.noise)
        judges = np.repeat([JUDGE, RIVAL], len(case))
        return Ratings(
            item=np.tile(np.arange(len(case)), 4),
            case=np.tile(case, 4),
            rater=np.concatenate([judges, first + 2, second + 2]),
            score=np.searchsorted(cuts, np.concatenate(seen)),
            raters=[Rater(f"r{number}", number <= RIVAL) for number in range(self.people + 2)],
            labels=range(len(self.shares)),
        )


EVEN, SKEWED = (0.3, 0.4, 0.3), (0.05, 0.15, 0.8)
WORLDS = [
    World("even, 1 output", EVEN, 1),
    World("even, 5 outputs", EVEN, 5),
    World("skewed, 1 output", SKEWED, 1),
    World("skewed, 5 outputs", SKEWED, 5),
    World("5 levels, noisy, 3 outputs, 6 people", (0.1, 0.15, 0.2, 0.25, 0.3), 3, 0.7, 6),
    World("10 levels, precise, 3 outputs", (0.1,) * 10, 3, 0.2),
]
FIGURES = ["Judge", "Linear", "Quadratic", "People", "Judge − people", "Judge − judge", "Bias"]

Terms = tuple[bootstrap.Statistic, bootstrap.Statistic | None]


def figures(ratings: Ratings) -> list[Terms]:
    """Each of FIGURES, as a statistic and what is subtracted from it."""
    judged = with_people(ratings, JUDGE)
    judge, people = Kappa(judged), Kappa(among_people(ratings))
    return [
        (judge, None),
        (Kappa(judged, "linear"), None),
        (Kappa(judged, "quadratic"), None),
        (people, None),
        (judge, people),
        (judge, Kappa(with_people(ratings, RIVAL))),
        (MeanDifference(judged), None),
    ]


def estimates(ratings: Ratings) -> list[Estimate]:
    return [estimate(statistic, minus=other) for statistic, other in figures(ratings)]


def truths(world: World) -> list[float]:
    huge = world.study(HUGE // world.outputs, default_rng(0))
    return [(one.value or 0) - ((other and other.value) or 0) for one, other in figures(huge)]


def agreement(studies: int) -> None:
    header("Scores", "Cases", *FIGURES)
    for number, world in enumerate(WORLDS):
        truth = truths(world)
        for cases in (10, 20, 50, 1000):
            rng = default_rng([number, cases])
            results = [estimates(world.study(cases, rng)) for _ in range(studies)]
            cells = (
                coverage((result[figure], true) for result in results)
                for figure, true in enumerate(truth)
            )
            row(f"{world.name} (κ {truth[0]:.2f})", cases, *cells)


def ranking(studies: int) -> None:
    header("Models", "Votes a case", "Strengths", "10 cases", "30 cases", "300 cases")
    for models, votes, spread in [(3, 3, 1), (5, 10, 1), (5, 10, 2.5), (10, 20, 1.5), (10, 5, 1)]:
        truth = np.linspace(-spread, spread, models)
        cells = []
        for cases in (10, 30, 300):
            rng = default_rng([models, votes, cases])
            results = (arena(truth, cases, votes, rng) for _ in range(studies))
            cells.append(coverage(both for fit in results for both in zip(fit, truth, strict=True)))
        row(models, votes, f"±{spread}", *cells)


def arena(truth: np.ndarray, cases: int, votes: int, rng: Generator) -> list[Estimate]:
    """Votes that follow Bradley–Terry on average, while 60% of their noise is the outputs' own."""
    case = np.repeat(np.arange(cases), votes)
    matches = np.array(list(combinations(range(len(truth)), 2)))
    while True:
        a, b = rng.choice(matches, len(case)).T
        met = np.eye(len(truth))
        met[a, b] = met[b, a] = 1
        if np.linalg.matrix_power(met, len(truth)).all():  # Else there is no ranking.
            break
    luck = rng.normal(size=(cases, len(truth))) * np.sqrt(0.3)
    noise = luck[case, a] - luck[case, b] + rng.normal(size=len(case)) * np.sqrt(0.4)
    return strengths(a, b, (ndtr(noise) < expit(truth[a] - truth[b])).astype(float), case)


def rates(studies: int) -> None:
    header("Rate", "Trials a case", "Correlation", "10 cases", "30 cases", "300 cases")
    for truth in (0.5, 0.9):
        for trials, correlation in [(1, 0), (10, 0), (10, 0.3), (10, 0.9)]:
            cells = []
            for cases in (10, 30, 300):
                rng = default_rng([trials, cases])
                case = np.repeat(np.arange(cases), trials)
                shared = rng.normal(size=(studies, cases))[:, case] * np.sqrt(correlation)
                latent = shared + rng.normal(size=shared.shape) * np.sqrt(1 - correlation)
                hits = latent < ndtri(truth)
                cells.append(coverage((rate(hit, case).share, truth) for hit in hits))
            row(truth, trials, correlation, *cells)


def limit(studies: int) -> None:
    """How far the shortcuts for many cases move an interval's ends, against a weight for each."""
    header("Scores", "Cases", "Mean shift of an end, in widths", "Largest", "Mean ratio of widths")
    for number, world in enumerate(WORLDS):
        for cases in (250, 2000):
            rng = default_rng([number, cases])
            samples = [world.study(cases, rng) for _ in range(max(studies // 200, 1))]
            quick = np.array([[e.interval for e in estimates(sample)] for sample in samples])
            with (
                patch.object(bootstrap, "EXACT_CASES", cases),
                patch.object(measures, "EXACT_CASES", cases),
            ):
                exact = np.array([[e.interval for e in estimates(sample)] for sample in samples])
            shift, ratio = abs(quick - exact) / np.diff(exact), np.diff(quick) / np.diff(exact)
            row(world.name, cases, *(f"{x:.3f}" for x in (shift.mean(), shift.max(), ratio.mean())))


def more(studies: int) -> None:
    """Add the cases that an unsure verdict asks for, and see whether it is settled rightly."""
    header("Scores", "Cases", "Truth − threshold", "Estimate near truth", "Any estimate")
    for number, world in enumerate(WORLDS[:4]):
        truth = truths(world)[0]
        for cases, gap in [(30, 0.08), (30, -0.08), (100, 0.04)]:
            rng = default_rng([number, cases])
            right = Verdict.AGREES if gap > 0 else Verdict.REVISE
            near, settled = [], []
            for _ in range(studies):
                sample = world.study(cases, rng)
                first = decision(sample, truth - gap)
                if first.more and first.more.cases and first.kappa.value is not None:
                    larger = joined(sample, world.study(first.more.cases, rng))
                    settled.append(decision(larger, truth - gap).verdict is right)
                    near.append(abs(first.kappa.value - truth) < abs(gap) / 4)
            shares = np.mean(settled, where=near), np.mean(settled)
            counts = sum(near), len(settled)
            cells = (f"{share:.0%} of {n}" for share, n in zip(shares, counts, strict=True))
            row(world.name, cases, f"{gap:+}", *cells)


def decision(ratings: Ratings, threshold: float) -> Decision:
    sample = summarise(with_people(ratings, JUDGE))
    return decide(sample.kappa, threshold, sample, sample.pairs)


def joined(old: Ratings, new: Ratings) -> Ratings:
    return Ratings(
        item=np.concatenate([old.item, new.item + len(old)]),
        case=np.concatenate([old.case, new.case + len(old)]),
        rater=np.concatenate([old.rater, new.rater]),
        score=np.concatenate([old.score, new.score]),
        raters=old.raters,
        labels=old.labels,
    )


def coverage(results: Iterable[tuple[Estimate, float]]) -> str:
    """The percentage of intervals that hold their truth. An undefined kappa has none."""
    held = [e.interval[0] <= truth <= e.interval[1] for e, truth in results if e.interval]
    percent = round(100 * float(np.mean(held)), 1)
    return f"{percent}" if 92 <= percent <= 98 else f"{percent}\\*"


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


PARTS: Sequence[Callable[[int], None]] = [agreement, ranking, rates, limit, more]

if __name__ == "__main__":
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--studies", type=int, default=1000, help="simulated for each cell")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or parts:
        parts[name](arguments.studies)
