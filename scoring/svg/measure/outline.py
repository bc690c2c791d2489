"""A shape's outline, kept exact so that its box is tight under any transform."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from scoring.svg.measure.box import Box, around
from scoring.svg.render.matrix import Matrix

# Points are complex numbers, x + yj: they add, scale and rotate with no code of ours.
Cubic = tuple[complex, complex, complex, complex]


class Arc(NamedTuple):
    """The points centre + u·cos t + v·sin t, for t from `start` to `start + sweep`."""

    centre: complex
    u: complex
    v: complex
    start: float = 0
    sweep: float = math.tau


@dataclass
class Outline:
    points: list[complex] = field(default_factory=list)  # Corners, and the ends of curves.
    cubics: list[Cubic] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)

    def box(self, matrix: Matrix) -> Box | None:
        a, b, c, d, e, f = matrix
        return around(self._extremes(complex(a, -c), e), self._extremes(complex(b, -d), f))

    def _extremes(self, axis: complex, offset: float) -> list[float]:
        """Every value of one transformed coordinate at which the outline may turn back."""
        values = [(point * axis).real for point in self.points]
        for cubic in self.cubics:
            values += _cubic_turns(*[(point * axis).real for point in cubic])
        for centre, u, v, start, sweep in self.arcs:
            middle, cos, sin = (centre * axis).real, (u * axis).real, (v * axis).real
            peak, radius = math.atan2(sin, cos), math.hypot(cos, sin)
            for angle, value in ((peak, middle + radius), (peak + math.pi, middle - radius)):
                if not (angle - start) % math.tau > sweep:
                    values.append(value)
        return [value + offset for value in values]


def rectangle(x: float, y: float, width: float, height: float) -> Outline:
    return Outline([complex(x + dx, y + dy) for dx in (0, width) for dy in (0, height)])


def _cubic_turns(p0: float, p1: float, p2: float, p3: float) -> list[float]:
    if p0 <= p1 <= p3 and p0 <= p2 <= p3 or p0 >= p1 >= p3 and p0 >= p2 >= p3:  # noqa: RUF021
        return []
    # The derivative is 3(at² + 2bt + c). This form of its roots stays exact as a nears 0.
    a, b, c = p3 - p0 + 3 * (p1 - p2), p0 - 2 * p1 + p2, p1 - p0
    if (discriminant := b * b - a * c) < 0:
        return []
    q = -(b + math.copysign(math.sqrt(discriminant), b))
    roots = (q / a if a else 0, c / q if q else 0)
    return [p0 + t * (3 * c + t * (3 * b + t * a)) for t in roots if 0 < t < 1]
