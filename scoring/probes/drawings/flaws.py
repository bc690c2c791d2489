"""What can be wrong with a drawing, how likely it is, and what it costs on the default rubric."""

from enum import StrEnum, auto

from scoring.probes.chance import Chance


class Flaw(StrEnum):
    MISSING_PART = auto()
    DETACHED_PART = auto()
    WRONG_POSE = auto()
    SQUASHED = auto()
    WOBBLY = auto()
    MISPLACED = auto()
    FLAT_DETAIL = auto()
    SPARSE_DETAIL = auto()
    WRONG_LAYERING = auto()
    WRONG_LIGHT = auto()
    NO_LIGHT = auto()
    GARISH = auto()
    NO_NAMES = auto()
    VAGUE_NAMES = auto()
    NO_VIEWBOX = auto()
    CUT_OFF = auto()
    MALFORMED = auto()
    PROSE_ONLY = auto()


BROKEN = (Flaw.CUT_OFF, Flaw.MALFORMED, Flaw.PROSE_ONLY)

# The level that a flaw brings its dimension down to.
LEVELS = {
    "Structural correctness": {Flaw.MISSING_PART: 1, Flaw.DETACHED_PART: 2, Flaw.WRONG_POSE: 2},
    "Geometric precision": {Flaw.SQUASHED: 1, Flaw.WOBBLY: 2, Flaw.MISPLACED: 2},
    "Detail richness": {Flaw.FLAT_DETAIL: 1, Flaw.SPARSE_DETAIL: 2},
    "Visual plausibility": {
        Flaw.GARISH: 1,
        Flaw.WRONG_LAYERING: 2,
        Flaw.WRONG_LIGHT: 2,
        Flaw.NO_LIGHT: 2,
    },
    "Editability": {Flaw.NO_NAMES: 1, Flaw.VAGUE_NAMES: 2},
}


def pick_flaws(skill: float, chance: Chance) -> frozenset[Flaw]:
    """A broken reply, or else at most one flaw on each dimension."""
    slip = 1 - skill
    if chance.happens(0.18 * slip):
        return frozenset({chance.pick(BROKEN)})
    flaws = {chance.pick(list(levels)) for levels in LEVELS.values() if chance.happens(0.7 * slip)}
    if chance.happens(0.1 * slip):
        flaws.add(Flaw.NO_VIEWBOX)
    return frozenset(flaws)


def quality(flaws: frozenset[Flaw]) -> dict[str, int]:
    best = 3 if flaws.isdisjoint(BROKEN) else 1
    return {
        dimension: min([best, *(levels.get(flaw, best) for flaw in flaws)])
        for dimension, levels in LEVELS.items()
    }
