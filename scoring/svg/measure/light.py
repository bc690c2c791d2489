"""Where the light comes from, by every cue that the drawing gives."""

import cmath
import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from scoring.svg.measure.drawing import Drawing
from scoring.svg.measure.parts import Part
from scoring.svg.measure.shading import shading
from scoring.svg.measure.shadows import cast_shadow, dropped_shadow
from scoring.svg.measure.surfaces import Surfaces

# Directions are x + yj, with y down, pointing at the light.
SIDES = {
    "top-left": -1 - 1j,
    "top": -1j,
    "top-right": 1 - 1j,
    "left": -1 + 0j,
    "right": 1 + 0j,
    "bottom-left": -1 + 1j,
    "bottom": 1j,
    "bottom-right": 1 + 1j,
}
_FAINT = 0.2  # Weaker shading than this is as likely to be a marking.
_ASIDE = 0.08  # A shadow nearer the middle than this, in the subject's widths, is beneath it.


class Cue(NamedTuple):
    source: str
    towards: complex  # Its length is its weight.
    is_sideways: bool = False  # It tells left from right, and nothing more.

    @property
    def side(self) -> str:
        return side_of(self.towards)


@dataclass(frozen=True)
class Light:
    cues: list[Cue]
    shaded_surfaces: int

    @property
    def towards(self) -> complex:
        total = sum((cue.towards for cue in self.cues), 0j)
        if self.cues and all(cue.is_sideways for cue in self.cues):
            return total - 0.4j * abs(total)  # Halfway between level and diagonal: it fits both.
        return total

    @property
    def conflict(self) -> tuple[Cue, Cue] | None:
        """Two firm cues that point to opposite sides."""
        firm = [cue for cue in self.cues if abs(cue.towards) >= 0.35]
        return next(
            (p for p in combinations(firm, 2) if angle(*(c.towards for c in p)) > 115), None
        )

    @property
    def side(self) -> str | None:
        return None if self.conflict or abs(self.towards) < _FAINT else side_of(self.towards)


def find_light(drawing: Drawing, surfaces: Surfaces, part: Part | None) -> Light:
    """The light on a part or, without one, on everything but the backdrop."""
    scene = drawing.scene
    if part is None:
        subject = [shape for shape in surfaces.shapes if not scene.is_backdrop(shape)]
    else:
        own = set(part.shapes)
        subject = [shape for shape in surfaces.shapes if shape in own]
    cues = []
    shade = shading(drawing.small, surfaces, set(subject))
    if abs(shade.towards) >= _FAINT:
        cues.append(Cue("shading", shade.towards / math.sqrt(abs(shade.towards))))
    if abs(drop := dropped_shadow(subject)) > 0.5:
        cues.append(Cue("drop shadow", -0.6 * drop))
    if cast := cast_shadow(scene.painted, subject):
        if not cast.is_on_ground and abs(cast.offset) > 0.01:
            cues.append(Cue("cast shadow", -0.6 * cast.offset / abs(cast.offset)))
        elif cast.is_on_ground and abs(cast.offset.real) > _ASIDE:
            weight = min(0.5, 2.6 * abs(cast.offset.real))
            cues.append(Cue("cast shadow", -math.copysign(weight, cast.offset.real), True))
    return Light(cues, shade.agreeing if abs(shade.towards) >= _FAINT else 0)


def angle(one: complex, other: complex) -> float:
    """In degrees, from 0 to 180."""
    return abs(math.degrees(cmath.phase(one / other)))


def side_of(towards: complex) -> str:
    return min(SIDES, key=lambda side: angle(towards, SIDES[side]))
