"""Which solid shape shows at each pixel, from one sketch with a colour for each shape."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoring.svg.measure.drawing import Drawing, Pixels
from scoring.svg.measure.pixels import NOTICED, steps
from scoring.svg.measure.scene import Shape
from scoring.svg.render.values import tag

SOLID = 0.7  # Fainter paint tints the surface beneath it, and is not one itself.
STANDS_OUT = 0.25

_FLAT = "*{opacity:1;filter:none;shape-rendering:crispEdges;text-rendering:optimizeSpeed}"
_LIGHT_OR_SHADE = re.compile(r"shadow|shade\b|shading|highlight|shine|gloss", re.IGNORECASE)
# Scattering the colours makes it unlikely that a blend of two is taken for a third.
_COLOURS, _SCATTER = 1 << 24, 0x9E3779
_GATHER = pow(_SCATTER, -1, _COLOURS)


@dataclass(frozen=True)
class Surfaces:
    shapes: list[Shape]
    fills: NDArray[np.intp]  # At each pixel, 1 + the index of the shape whose fill shows, or 0.
    # For each shape that is uppermost somewhere, the share of its border that can be seen.
    contrast: dict[Shape, float]

    @cached_property
    def visible(self) -> list[Shape]:
        return [shape for shape, share in self.contrast.items() if share >= STANDS_OUT]


def find_surfaces(drawing: Drawing) -> Surfaces:
    shapes = [shape for shape in drawing.scene.painted if _is_solid(shape)]
    styles = dict.fromkeys(drawing.scene.leaves, "display:none")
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

    borders, contrasts = _borders(numbers, drawing.small, len(shapes))
    shares = {
        shape: contrast / border
        for shape, border, contrast in zip(shapes, borders, contrasts, strict=True)
        if border
    }
    return Surfaces(shapes, np.where(codes & 1, 0, numbers), shares)


def _borders(numbers: NDArray[np.intp], rgb: Pixels, count: int) -> tuple[list[int], list[int]]:
    """For each shape, the pixels where it ends over a lower one; and those with a contrast."""
    owners, contrasts = [], []
    neighbours = (numbers[:, 1:], numbers[:, :-1]), (numbers[1:], numbers[:-1])
    for (one, other), step in zip(neighbours, steps(rgb), strict=True):
        border = one != other
        owners.append(np.maximum(one[border], other[border]))
        contrasts.append(owners[-1][step[border] > NOTICED / 2])  # Anti-aliasing halves a step.
    whole, clear = (
        np.bincount(np.concatenate(v), minlength=count + 1) for v in (owners, contrasts)
    )
    return whole[1:].tolist(), clear[1:].tolist()


def _colour(code: int) -> str:
    return f"#{code * _SCATTER % _COLOURS:06x}"


def _is_solid(shape: Shape) -> bool:
    if tag(shape.element) == "image" or shape.effect.blurred:
        return False
    if shape.names and _LIGHT_OR_SHADE.search(shape.names[-1]) and not shape.effect.drop:
        return False
    return max(shape.fill[3], shape.stroke[3]) >= SOLID
