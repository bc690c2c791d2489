"""The outline of each kind of shape."""

import math

from scoring.svg.measure.context import Context
from scoring.svg.measure.outline import Arc, Outline, rectangle
from scoring.svg.measure.paths import path_outline
from scoring.svg.render.values import Element, tag

SHAPES = frozenset(
    ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "image", "foreignObject")
)


def shape_outline(element: Element, context: Context) -> Outline:
    """Empty for a shape that is not drawn, such as a circle with no radius."""
    match tag(element):
        case "path":
            return path_outline(element.get("d", ""))
        case "polyline" | "polygon":
            return path_outline("M" + element.get("points", ""))
        case "line":
            x1, y1, x2, y2 = context.lengths(element, "x1", "y1", "x2", "y2")
            return Outline([complex(x1, y1), complex(x2, y2)])
        case "circle":
            x, y, radius = context.lengths(element, "cx", "cy", "r")
            return _ellipse(complex(x, y), radius, radius)
        case "ellipse":
            x, y = context.lengths(element, "cx", "cy")
            return _ellipse(complex(x, y), *_radii(element, context))
    x, y, width, height = context.lengths(element, "x", "y", "width", "height")
    if width <= 0 or height <= 0:
        return Outline()
    rx, ry = _radii(element, context) if tag(element) == "rect" else (0, 0)
    if not (rx and ry):
        return rectangle(x, y, width, height)
    rx, ry = min(rx, width / 2), min(ry, height / 2)
    # The whole ellipse at each corner lies within the shape, so it may stand for its quarter.
    centres = rectangle(x + rx, y + ry, width - 2 * rx, height - 2 * ry).points
    return Outline(arcs=[Arc(centre, rx, ry * 1j) for centre in centres])


def _radii(element: Element, context: Context) -> tuple[float, float]:
    """A radius that is missing or negative takes the other's value."""
    found = (context.length(name, element.get(name)) for name in ("rx", "ry"))
    rx, ry = (math.nan if radius is None else radius for radius in found)
    return (rx if rx >= 0 else ry if ry >= 0 else 0), (ry if ry >= 0 else rx if rx >= 0 else 0)


def _ellipse(centre: complex, rx: float, ry: float) -> Outline:
    return Outline(arcs=[Arc(centre, rx, ry * 1j)] if rx > 0 and ry > 0 else [])
