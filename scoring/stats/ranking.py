"""Models ranked by people's votes, and how each judge's votes stand to theirs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scoring.errors import BadInput
from scoring.stats.bootstrap import DRAWS, SEED
from scoring.stats.bradley_terry import strengths
from scoring.stats.breakdown import paired_agreement
from scoring.stats.estimates import Estimate, renumber
from scoring.stats.proportions import Rate, rate

POINTS = {"a": 1.0, "tie": 0.5, "b": 0.0}  # For the model on side a.
MIRRORED = {"a": "b", "tie": "tie", "b": "a"}


class Vote(NamedTuple):
    """One rater's choice between two outputs of a case."""

    case: str | int
    model_a: str
    model_b: str
    rater: str
    is_judge: bool
    winner: str  # "a", "b" or "tie".


@dataclass(frozen=True)
class RankedModel:
    """A model's centred log strength: a lead of 1 means winning 73% of votes."""

    model: str
    strength: Estimate
    votes: int  # People's votes between it and another model.


@dataclass(frozen=True)
class WinMatrix:
    """People's votes, with rows and columns in the order of `models`."""

    models: tuple[str, ...]  # Group by group, best first.
    wins: tuple[tuple[int, ...], ...]  # How often the row's model beat the column's.
    ties: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class PersonVotes:
    """One person's side bias."""

    name: str
    votes: int
    first_rate: Rate  # How often they chose side a, ties aside.


@dataclass(frozen=True)
class JudgeVotes:
    """One judge's side bias, and its agreement with people on the same case and pair."""

    name: str
    votes: int
    first_rate: Rate
    n: int  # Its votes that have a person's.
    kappa: Estimate
    raw_agreement: float | None


@dataclass(frozen=True)
class Ranking:
    """Everything that a set of votes says."""

    models: tuple[RankedModel, ...]  # Best first. Empty unless `groups` has exactly one.
    groups: tuple[tuple[RankedModel, ...], ...]  # Models that votes connect, ranked within each.
    message: str | None  # Why there is no ranking, or which models it leaves out.
    caveat: str | None  # Set when too few cases stand behind the strengths.
    matrix: WinMatrix
    judges: tuple[JudgeVotes, ...]  # By name, as are people.
    people: tuple[PersonVotes, ...]


def rank(votes: Sequence[Vote]) -> Ranking:
    if strays := {vote.winner for vote in votes} - POINTS.keys():
        raise BadInput(f'A winner is "a", "b" or "tie", not "{min(strays)}".')
    votes = sorted(votes)  # So that sums come out alike, to the last bit, in any row order.
    contests = [vote for vote in votes if not vote.is_judge and vote.model_a != vote.model_b]
    groups = tuple(_ranked(group, contests) for group in _connected(contests))
    ranked = [model for group in groups for model in group]
    names = tuple(model.model for model in ranked)

    by_rater: dict[tuple[str, bool], list[Vote]] = defaultdict(list)
    for vote in votes:
        by_rater[vote.rater, vote.is_judge].append(vote)
    raters = sorted(by_rater.items())
    choices = _choices(contests)
    return Ranking(
        models=groups[0] if len(groups) == 1 else (),
        groups=groups,
        message=_message(groups, unranked=_models(votes) - set(names)),
        caveat=next((model.strength.caveat for model in ranked if model.strength.caveat), None),
        matrix=_matrix(names, contests),
        judges=tuple(_judge(name, own, choices) for (name, judge), own in raters if judge),
        people=tuple(
            PersonVotes(name, len(own), _first_rate(own))
            for (name, judge), own in raters
            if not judge
        ),
    )


def _models(votes: Sequence[Vote]) -> set[str]:
    return {vote.model_a for vote in votes} | {vote.model_b for vote in votes}


def _connected(contests: list[Vote]) -> list[list[str]]:
    """The groups of models that chains of votes connect."""
    groups: list[set[str]] = []
    for pair in {frozenset((vote.model_a, vote.model_b)) for vote in contests}:
        joined = set(pair).union(*(group for group in groups if group & pair))
        groups = [group for group in groups if not group & pair] + [joined]
    return sorted(sorted(group) for group in groups)


def _ranked(group: list[str], contests: list[Vote]) -> tuple[RankedModel, ...]:
    number = {model: place for place, model in enumerate(group)}
    own = [vote for vote in contests if vote.model_a in number]
    a = np.array([number[vote.model_a] for vote in own])
    b = np.array([number[vote.model_b] for vote in own])
    won = np.array([POINTS[vote.winner] for vote in own])
    estimates = strengths(a, b, won, renumber([vote.case for vote in own]))
    models = map(RankedModel, group, estimates, np.bincount(np.concatenate([a, b])).tolist())
    # Rounded, so that equally strong models stay in the order of their names.
    return tuple(sorted(models, key=lambda model: -round(model.strength.value or 0, 9)))


def _message(groups: tuple[tuple[RankedModel, ...], ...], unranked: set[str]) -> str | None:
    if not groups:
        return "No person has voted between two models yet, so there is no ranking."
    sentences = []
    if len(groups) > 1:
        named = "; ".join(", ".join(sorted(model.model for model in group)) for group in groups)
        sentences.append(
            f"The models fall into {len(groups)} groups that people never compared ({named}), "
            "so there is no ranking across them. Get votes between the groups."
        )
    if unranked:
        left_out = ", ".join(sorted(unranked))
        sentences.append(f"Left out, with no person's vote against another model: {left_out}.")
    return " ".join(sentences) or None


def _choices(contests: Sequence[Vote]) -> dict[tuple[str | int, str, str], list[str]]:
    """People's winners for each case and pair, as seen from either order of the sides."""
    choices = defaultdict(list)
    for vote in contests:
        choices[vote.case, vote.model_a, vote.model_b].append(vote.winner)
        choices[vote.case, vote.model_b, vote.model_a].append(MIRRORED[vote.winner])
    return dict(choices)


def _matrix(models: tuple[str, ...], contests: list[Vote]) -> WinMatrix:
    counts = Counter((vote.model_a, vote.model_b, vote.winner) for vote in contests)

    def table(winner: str) -> tuple[tuple[int, ...], ...]:
        return tuple(
            tuple(counts[a, b, winner] + counts[b, a, MIRRORED[winner]] for b in models)
            for a in models
        )

    return WinMatrix(models, wins=table("a"), ties=table("tie"))


def _judge(
    name: str, votes: list[Vote], choices: dict[tuple[str | int, str, str], list[str]]
) -> JudgeVotes:
    matches = [(vote, choices.get((vote.case, vote.model_a, vote.model_b), [])) for vote in votes]
    pairs = [(vote, winner) for vote, winners in matches for winner in winners]
    level = {"a": 0, "b": 1, "tie": 2}
    theirs, its = [level[winner] for _, winner in pairs], [level[vote.winner] for vote, _ in pairs]
    agreement = paired_agreement(
        theirs,
        its,
        case=[vote.case for vote, _ in pairs],
        labels=range(3 if level["tie"] in theirs + its else 2),  # A forced choice has no tie.
        item=[repr((vote.case, *sorted([vote.model_a, vote.model_b]))) for vote, _ in pairs],
    )
    kappa = agreement.kappa
    if kappa.value is None:
        why = (
            "Kappa is undefined: the judge and people made one and the same choice throughout."
            if pairs
            else "No person has voted on a pair that this judge saw."
        )
        kappa = Estimate(None, why=why)
    n = sum(bool(winners) for _, winners in matches)
    return JudgeVotes(name, len(votes), _first_rate(votes), n, kappa, agreement.raw_agreement)


def _first_rate(votes: list[Vote]) -> Rate:
    decided = [vote for vote in votes if vote.winner != "tie"]
    return rate([vote.winner == "a" for vote in decided], [vote.case for vote in decided])


def as_json(ranking: Ranking) -> dict[str, Any]:
    """The result of `evalhub rank --json`."""
    matrix = ranking.matrix
    return {
        "models": _models_json(ranking.models),
        "judges": {
            judge.name: {
                "n": judge.n,
                **judge.kappa.as_json("kappa"),
                "raw_agreement": judge.raw_agreement,
                **_sides_json(judge),
            }
            for judge in ranking.judges
        },
        "people": {person.name: _sides_json(person) for person in ranking.people},
        "groups": [] if ranking.models else [_models_json(group) for group in ranking.groups],
        "matrix": {
            "models": list(matrix.models),
            "wins": [list(row) for row in matrix.wins],
            "ties": [list(row) for row in matrix.ties],
        },
        "message": ranking.message,
        "caveat": ranking.caveat,
        "bootstrap": {"seed": SEED, "draws": DRAWS},
    }


def _models_json(models: tuple[RankedModel, ...]) -> list[dict[str, Any]]:
    return [
        {"model": model.model, **model.strength.as_json("strength"), "votes": model.votes}
        for model in models
    ]


def _sides_json(rater: PersonVotes | JudgeVotes) -> dict[str, Any]:
    share = rater.first_rate.share
    return {
        "votes": rater.votes,
        "first_rate": share.value,
        "first_rate_interval": share.interval and list(share.interval),
    }
