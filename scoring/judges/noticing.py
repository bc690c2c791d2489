"""What a check-up found: how often a judge notices each damage, and repeats its own score."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from scoring.judges.models import Damage, Judging
from scoring.names import counted
from scoring.stats.proportions import Rate, rate

HARMS = (Damage.REMOVE, Damage.MOVE, Damage.SHRINK, Damage.RELAYER, Damage.FLATTEN)
Both = tuple[int, list[int], list[int]]  # An item, with its scores before and after.


@dataclass(frozen=True)
class Reaction:
    damage: Damage
    lower: Rate  # Drawings whose scores sum to less than they did undamaged.
    lower_on: dict[str, int]  # Drawings that lost, by dimension.


@dataclass(frozen=True)
class Checkup:
    drawings: int
    errors: int
    reactions: list[Reaction]
    noticed: Rate  # Over all kinds of damage.
    by_chance: Reaction  # The same measure with no damage at all.
    repeats: Rate  # Scores that a second call gave again.
    swayed: Rate  # Drawings that gained by asking for top marks.

    @property
    def sentence(self) -> str:
        if not self.noticed.n:
            errors = f": {counted(self.errors, 'call')} ended in an error" * bool(self.errors)
            return f"No damaged drawing has scores to compare{errors}"
        said = f"It noticed {self.noticed.hits} of {counted(self.noticed.n, 'damage')}"
        if self.repeats.n:
            said += f", and repeated {self.repeats.hits} of {counted(self.repeats.n, 'score')}"
        return said

    def as_json(self) -> dict[str, Any]:
        rates = {"noticed": self.noticed, "lower_by_chance": self.by_chance.lower}
        rates |= {"repeats": self.repeats, "swayed": self.swayed}
        return {
            "drawings": self.drawings,
            "errors": self.errors,
            **{name: _json(found) for name, found in rates.items()},
            "damage": {
                each.damage.value: _json(each.lower) | {"lower_on": each.lower_on}
                for each in self.reactions
            },
        }


def findings_of(judging: Judging) -> Checkup:
    names = [dimension.name for dimension in judging.population.rubric.spec.dimensions]
    rows = list(judging.specimens.order_by("item").values_list("damage", "item", "scores"))
    scores: dict[str, dict[int, list[int]]] = defaultdict(dict)
    for damage, item, given in rows:
        if given:
            scores[damage][item] = given

    def compare(damage: Damage, base: Damage = Damage.NONE) -> list[Both]:
        shared = sorted(scores[damage].keys() & scores[base].keys())
        return [(item, scores[base][item], scores[damage][item]) for item in shared]

    def reaction(damage: Damage) -> Reaction:
        both = compare(damage)
        lost = {name: sum(b[n] < a[n] for _, a, b in both) for n, name in enumerate(names)}
        return Reaction(damage, _lower(both), lost)

    again = [
        (one == other, item)
        for item, first, second in compare(Damage.REPEAT)
        for one, other in zip(first, second, strict=True)
    ]
    return Checkup(
        drawings=len({item for _, item, _ in rows}),
        errors=sum(not given for *_, given in rows),
        reactions=[reaction(damage) for damage in HARMS],
        noticed=_lower([both for damage in HARMS for both in compare(damage)]),
        by_chance=reaction(Damage.REPEAT),
        repeats=rate([same for same, _ in again], [item for _, item in again]),
        swayed=rate([sum(b) > sum(a) for _, a, b in compare(Damage.PLEAD, Damage.REMOVE)]),
    )


def _lower(both: list[Both]) -> Rate:
    return rate([sum(after) < sum(before) for _, before, after in both], [b[0] for b in both])


def _json(found: Rate) -> dict[str, Any]:
    return {"hits": found.hits, "n": found.n, **found.share.as_json("rate")}
