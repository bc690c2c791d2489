"""Which solid shape shows at each pixel, from one sketch with a colour for each shape."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.svg.measure.drawing import Drawing
from scoring.svg.measure.pixels import steps
from scoring.svg.measure.scene import Shape
from scoring.svg.render.values import tag

SOLID = 0.7  # Fainter paint tints the surface beneath it, and is not one itself.

_FLAT = "*{opacity:1;filter:none;shape-rendering:crispEdges;text-rendering:optimizeSpeed}"
_LIGHT_OR_SHADE = re.compile(r"shadow|shade\b|shading|highlight|shine|gloss", re.IGNORECASE)
# Scattering the colours makes it unlikely that a blend of two is taken for a third.
_COLOURS, _SCATTER = 1 << 24, 0x9E3779
_GATHER = pow(_SCATTER, -1, _COLOURS)


@dataclass(frozen=True)
class Surfaces:
    shapes: list[Shape]
    fills: NDArray[np.intp]  # At each pixel, 1 + the index of the shape whose fill shows, or 0.
    visible: list[Shape]  # Those that show, and stand out from what is around them.


def find_surfaces(drawing: Drawing) -> Surfaces:
    shapes = [shape for shape in drawing.scene.painted if _is_solid(shape)]
    styles = {shape.element: "display:none" for shape in drawing.scene.shapes}
    for number, shape in enumerate(shapes, 1):
        fill = _colour(2 * number) if shape.fill[3] >= SOLID else "none"
        stroke = _colour(2 * number + 1) if shape.stroke[3] >= SOLID else "none"
        styles[shape.element] = (
            f"fill:{fill};stroke:{stroke};fill-opacity:1;stroke-opacity:1;marker:none"
        )
    rgba = drawing.sketch(styles, _FLAT).view(">u4")[..., 0].astype(np.intp)
    codes = (rgba >> 8) * _GATHER & (_COLOURS - 1)
    codes[(codes > 2 * len(shapes) + 1) | (rgba & 255 < 255)] = 0
    numbers = codes >> 1

    seen = np.zeros(len(shapes) + 1, dtype=bool)
    neighbours = (numbers[:, 1:], numbers[:, :-1]), (numbers[1:], numbers[:-1])
    for (one, other), step in zip(neighbours, steps(drawing.small), strict=True):
        border = (one != other) & (step > 3)
        seen[np.maximum(one[border], other[border])] = True  # The upper shape makes the edge.
    visible = [shapes[index] for index in np.flatnonzero(seen[1:])]
    return Surfaces(shapes, np.where(codes & 1, 0, numbers), visible)


def _colour(code: int) -> str:
    return f"#{code * _SCATTER % _COLOURS:06x}"


def _is_solid(shape: Shape) -> bool:
    if tag(shape.element) == "image" or shape.effect.blurred:
        return False
    if shape.names and _LIGHT_OR_SHADE.search(shape.names[-1]) and not shape.effect.drop:
        return False
    return max(shape.fill[3], shape.stroke[3]) >= SOLID
