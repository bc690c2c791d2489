"""Simulated people and judges. They see each drawing's true levels, with noise."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from annotation.review import dealing, saving
from annotation.studies.models import Study
from scoring.formats.ratings import RatingRow
from scoring.formats.votes import VoteRow
from scoring.probes.drawings import Drawing
from scoring.ratings.models import Item, Rater

Drawings = Mapping[tuple[str, str], Drawing]  # By case and model.


@dataclass(frozen=True)
class Eye:
    name: str
    slips: float  # How often a score is one level off.
    slips_on: Mapping[str, float] = field(default_factory=dict)
    leniency: float = 0.5  # The share of slips that go up.

    def scores(self, drawing: Drawing, chance: random.Random) -> dict[str, int]:
        scores = {}
        for dimension, level in drawing.quality.items():
            slip = chance.random() < self.slips_on.get(dimension, self.slips)
            step = 1 if chance.random() < self.leniency else -1
            if not 1 <= level + step <= 3 and self.leniency == 0.5:
                step = -step
            scores[dimension] = min(3, max(1, level + slip * step))
        return scores


def _drawing(item: Item, drawings: Drawings) -> Drawing:
    return drawings[item.case_name, item.model]


def _winner(a: int, b: int) -> str:
    return "tie" if a == b else "a" if a > b else "b"


def review(people: Mapping[Rater, Eye], study: Study, drawings: Drawings) -> None:
    """The people take turns, through the same dealing and saving as anyone, until it is done."""
    chance, working = random.Random(study.seed), list(people)
    while working:
        rater = working.pop(0)
        tokens = dealing.hold(rater.pk, first=study.pk)
        if not (tokens and (assignment := saving.find_assignment(rater.pk, tokens[0]))):
            continue
        seen = [
            people[rater].scores(_drawing(i, drawings), chance) for i in saving.sides(assignment)
        ]
        totals = [sum(scores.values()) for scores in seen]
        flagged = totals[0] <= 7 and chance.random() < 0.2
        answer = saving.Answer(
            scores=tuple(seen[0].values()),
            winner=_winner(totals[0], totals[-1]),
            comment="Simulated flag: hard to tell what it shows." * (flagged and len(seen) == 1),
            flagged=flagged,
            seconds=chance.uniform(9, 24) / len(seen),
        )
        saving.save(assignment, answer)
        working.append(rater)


def judge(eye: Eye, study: Study, drawings: Drawings) -> Iterator[RatingRow]:
    chance = random.Random(eye.name)
    for item in study.population.items.filter(output__problem="", gold=False).order_by("pk"):
        for dimension, score in eye.scores(_drawing(item, drawings), chance).items():
            reason = f"Simulated reason: it looks like level {score}."
            said = (eye.name, "judge", dimension, score, reason)
            yield RatingRow(0, item.name, None, None, *said)


def vote(eye: Eye, study: Study, drawings: Drawings) -> Iterator[VoteRow]:
    """On the pairs that people voted on."""
    chance = random.Random(eye.name)
    pairs = study.population.votes.filter(rater__is_judge=False).order_by("pk")
    for case, *models in pairs.values_list("case_name", "model_a", "model_b"):
        a, b = (sum(eye.scores(drawings[case, model], chance).values()) for model in models)
        yield VoteRow(0, case, models[0], models[1], eye.name, "judge", _winner(a, b))
