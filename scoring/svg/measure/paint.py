"""What a shape is painted with, and what its filter does to it."""

from typing import NamedTuple

from scoring.svg.measure.context import Context
from scoring.svg.render.matrix import Matrix
from scoring.svg.render.values import (
    SVG,
    Element,
    Rgba,
    colour,
    length,
    numbers,
    opacity,
    reference,
    tag,
)

CLEAR: Rgba = (0, 0, 0, 0)
UNKNOWN: Rgba = (0.5, 0.5, 0.5, 1)  # For patterns and images.


class Effect(NamedTuple):
    """`drop` is where a filter throws a shadow, as x + yj on the canvas."""

    blurred: bool = False
    drop: complex = 0j


class Paints:
    def __init__(self, by_id: dict[str, Element]) -> None:
        self.by_id = by_id
        self.servers: dict[Element, Rgba] = {}

    def of(self, name: str, context: Context) -> Rgba:
        """The fill or the stroke as one colour: a gradient gives its mean."""
        properties = context.properties
        value = properties.get(name, "#000" if name == "fill" else "none")
        if value.lower() == "currentcolor":
            value = properties.get("color", "#000")
        if (server := self.by_id.get(reference(value))) is not None:
            if server not in self.servers:
                self.servers[server] = self._mean(server)
            red, green, blue, alpha = self.servers[server]
        else:  # After a reference to nothing, there may be a colour to fall back on.
            red, green, blue, alpha = colour(value.rpartition(")")[2]) or CLEAR
        return red, green, blue, alpha * opacity(properties.get(f"{name}-opacity"))

    def _mean(self, server: Element) -> Rgba:
        if tag(server) == "pattern":
            return UNKNOWN
        for _ in range(8):  # A gradient may borrow its stops, even in a circle.
            if server.find(f"{SVG}stop") is None:
                server = self.by_id.get(server.get("href", "")[1:], server)
        stops = [
            (*rgba[:3], rgba[3] * opacity(stop.get("stop-opacity")))
            for stop in server.iterfind(f"{SVG}stop")
            for rgba in [colour(stop.get("stop-color", "#000")) or UNKNOWN]
        ]
        if not (weight := sum(stop[3] for stop in stops)):
            return CLEAR
        red, green, blue = (sum(stop[i] * stop[3] for stop in stops) / weight for i in range(3))
        return red, green, blue, weight / len(stops)

    def effect(self, value: str, matrix: Matrix) -> Effect:
        if "drop-shadow(" in value:
            words = value.partition("drop-shadow(")[2].replace(")", " ) ").split()
            offsets = [length(word) for word in words if word == "0" or word.endswith("px")]
            dx, dy = (*offsets, 0, 0)[:2]
            return Effect(drop=complex(*matrix.turn(dx or 0, dy or 0)))
        found = self.by_id.get(reference(value))
        if found is None:
            return Effect(blurred=value.startswith("blur("))
        steps = {tag(step): step for step in found}
        shift = steps.get("feDropShadow", steps.get("feOffset"))
        if shift is None or _is_inset(found):
            return Effect(blurred=set(steps) == {"feGaussianBlur"})
        default = "2" if tag(shift) == "feDropShadow" else "0"
        x, y = ((numbers(shift.get(name, default)) or [0])[0] for name in ("dx", "dy"))
        return Effect(drop=complex(*matrix.turn(x, y)))


def _is_inset(found: Element) -> bool:
    """An inner shadow is an offset too, but it falls on the side of the light."""
    return any(step.get("operator") in ("out", "arithmetic") for step in found)
