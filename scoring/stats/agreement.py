"""The agreement audit of one dimension: can this judge be trusted, and what to fix if not."""

from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np

from scoring.stats.bootstrap import DRAWS, SEED, estimate
from scoring.stats.diagnosis import Diagnosis, Levels, diagnose_judge, diagnose_people
from scoring.stats.estimates import Estimate, Mask, Unit, distinct, sorted_once
from scoring.stats.measures import Kappa, MeanDifference, Weights, distances
from scoring.stats.pairs import Pairs, among_people, between, with_people
from scoring.stats.ratings import Ratings
from scoring.stats.reliability import Reliability, reliability
from scoring.stats.tables import Agreement, Dominance, summarise
from scoring.stats.verdicts import Decision, Verdict, decide


@dataclass(frozen=True)
class PairAudit:
    """Two raters, on the outputs that both rated. The table has a in rows."""

    a: str
    b: str
    agreement: Agreement


@dataclass(frozen=True)
class PeopleAudit:
    """People with people. The table counts each two people once, the lower score in rows."""

    agreement: Agreement  # Its n is 0 when no two people share an output.
    decision: Decision
    reliability: Reliability
    confused: Levels | None  # The two levels behind the most disagreement.
    diagnosis: Diagnosis  # The dimension's own, for when there is no judge.


@dataclass(frozen=True)
class JudgeAudit:
    """A judge's score beside every person's. The table has people in rows."""

    name: str
    agreement: Agreement
    decision: Decision
    versus_people: Estimate  # Its kappa minus people's own, under the verdict's weights.
    bias: Estimate  # Its score minus people's, on average: lenient above 0, harsh below.
    diagnosis: Diagnosis


@dataclass(frozen=True)
class JudgeDifference:
    """Judge a's kappa minus b's, under the verdict's weights, on the outputs that have both."""

    a: str
    b: str
    n: int
    difference: Estimate


@dataclass(frozen=True)
class DimensionAudit:
    """Everything that the audit says about one dimension."""

    labels: tuple[int, ...]
    weights: Weights
    threshold: float
    pairs: tuple[PairAudit, ...]
    people: PeopleAudit
    judges: tuple[JudgeAudit, ...]  # Those with a score on this dimension.
    differences: tuple[JudgeDifference, ...]
    dominance: Dominance | None  # The first among people's table and the judges'.
    resampled: Unit | None  # OUTPUTS as soon as one verdict rests on too few cases.
    caveat: str | None  # The sentence that goes with OUTPUTS.


def audit(
    ratings: Ratings, *, weights: Weights = "none", threshold: float = 0.6, pairs: bool = True
) -> DimensionAudit:
    """Audit one dimension. Verdicts hold the kappa with `weights` against `threshold`."""
    auditor = _Auditor(ratings, weights, threshold)
    people = auditor.people()
    judges = tuple(auditor.judge(judge, people) for judge in auditor.judged)
    tables = [people.agreement, *(judge.agreement for judge in judges)]
    kappas = [table.kappa for table in tables if table.kappa.resampled]
    weakest = max(kappas, key=lambda kappa: kappa.resampled is Unit.OUTPUTS, default=Estimate(None))
    return DimensionAudit(
        labels=tuple(ratings.labels),
        weights=weights,
        threshold=threshold,
        pairs=_every_pair(ratings) if pairs else (),
        people=people,
        judges=judges,
        differences=tuple(auditor.difference(*two) for two in combinations(auditor.judged, 2)),
        dominance=next((table.dominance for table in tables if table.dominance), None),
        resampled=weakest.resampled,
        caveat=weakest.caveat,
    )


def verdict_on(ratings: Ratings, judge: int, weights: Weights, threshold: float) -> Verdict | None:
    """That part of `audit` alone. None if the judge shares no output with a person."""
    if not len(pairs := with_people(ratings, judge)):
        return None
    return _decide(pairs, summarise(pairs), len(pairs), weights, threshold).verdict


def _decide(
    pairs: Pairs, agreement: Agreement, ratings: int, weights: Weights, threshold: float
) -> Decision:
    kappa = agreement.kappa if weights == "none" else estimate(Kappa(pairs, weights))
    return decide(kappa, threshold, agreement, ratings)


class _Auditor:
    """Holds the rule and the pairs of scores that the parts of one audit share."""

    def __init__(self, ratings: Ratings, weights: Weights, threshold: float) -> None:
        self.ratings, self.weights, self.rule = ratings, weights, (weights, threshold)
        self.among = among_people(ratings)
        judges = (rater for rater in ratings.active if ratings.raters[rater].is_judge)
        self.judged = {judge: with_people(ratings, judge) for judge in judges}

    def people(self) -> PeopleAudit:
        people_on = self.ratings.per_item(self.ratings.by_person)
        agreement = summarise(self.among)
        decision = _decide(self.among, agreement, int(people_on[people_on > 1].sum()), *self.rule)
        confused = self._most_confused(agreement)
        return PeopleAudit(
            agreement=agreement,
            decision=decision,
            reliability=reliability(self.among, people_on),
            confused=confused,
            diagnosis=diagnose_people(decision if agreement.n else None, confused),
        )

    def judge(self, judge: int, people: PeopleAudit) -> JudgeAudit:
        pairs = self.judged[judge]
        agreement = summarise(pairs)
        decision = _decide(pairs, agreement, len(pairs), *self.rule)
        _, versus_people = self._compare(pairs, self.among)
        bias = estimate(MeanDifference(pairs))
        diagnosis = diagnose_judge(
            decision,
            people.decision if people.agreement.n else None,
            people.confused,
            versus_people=versus_people,
            bias=bias,
        )
        name = self.ratings.raters[judge].name
        return JudgeAudit(name, agreement, decision, versus_people, bias, diagnosis)

    def difference(self, a: int, b: int) -> JudgeDifference:
        n, difference = self._compare(self.judged[a], self.judged[b])
        raters = self.ratings.raters
        return JudgeDifference(raters[a].name, raters[b].name, n, difference)

    def _compare(self, one: Pairs, other: Pairs) -> tuple[int, Estimate]:
        """The outputs that both have, and on those, one's kappa minus the other's."""
        one = one.where(self._has(other)[one.item])
        other = other.where(self._has(one)[other.item])
        difference = estimate(Kappa(one, self.weights), minus=Kappa(other, self.weights))
        return distinct(one.item), difference

    def _has(self, pairs: Pairs) -> Mask:
        """For each output, whether it is among the pairs."""
        return np.bincount(pairs.item, minlength=len(self.ratings)) > 0

    def _most_confused(self, agreement: Agreement) -> Levels | None:
        labels = self.ratings.labels
        cost = np.array(agreement.table) * distances(len(labels), self.weights)
        if not cost.any():
            return None
        lower, higher = divmod(int(cost.argmax()), len(labels))
        return labels[lower], labels[higher]


def _every_pair(ratings: Ratings) -> tuple[PairAudit, ...]:
    audits = []
    for a in ratings.active:
        on_shared_item = ratings.per_item(ratings.rater == a)[ratings.item_number] > 0
        for b in sorted_once(ratings.rater[on_shared_item & (ratings.rater > a)]):
            agreement = summarise(between(ratings, a, b))
            audits.append(PairAudit(ratings.raters[a].name, ratings.raters[b].name, agreement))
    return tuple(audits)


def as_json(audit: DimensionAudit) -> dict[str, Any]:
    """One dimension of `evalhub agreement --json`."""
    return {
        "labels": list(audit.labels),
        "pairs": [{"a": pair.a, "b": pair.b, **pair.agreement.as_json()} for pair in audit.pairs],
        "humans": {**_verdict_json(audit.people), **asdict(audit.people.reliability)},
        "judges": {
            judge.name: {
                **_verdict_json(judge),
                "versus_people": judge.versus_people.as_json("difference"),
                "bias": judge.bias.as_json("difference"),
            }
            for judge in audit.judges
        },
        "judge_differences": [
            {"a": two.a, "b": two.b, "n": two.n, **two.difference.as_json("difference")}
            for two in audit.differences
        ],
        "weights": audit.weights,
        "threshold": audit.threshold,
        "dominance": audit.dominance and asdict(audit.dominance),
        "resampled": audit.resampled and audit.resampled.value,
        "caveat": audit.caveat,
        "bootstrap": {"seed": SEED, "draws": DRAWS},
    }


def _verdict_json(part: PeopleAudit | JudgeAudit) -> dict[str, Any]:
    return {
        **part.agreement.as_json(),
        **part.decision.as_json(),
        "table": [list(row) for row in part.agreement.table],
        "dominance": part.agreement.dominance and asdict(part.agreement.dominance),
        "diagnosis": part.diagnosis.as_json(),
    }
