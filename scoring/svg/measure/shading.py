"""Which side of a subject is brighter, read from the picture one surface at a time.

Fitting each surface apart keeps a white head on a dark body from passing for light from above.
"""

from collections import defaultdict
from colorsys import rgb_to_hls
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.svg.measure.drawing import Pixels
from scoring.svg.measure.scene import Shape
from scoring.svg.measure.surfaces import Surfaces
from scoring.svg.render.values import tag

LUMA = (0.299, 0.587, 0.114)

_SMALLEST = 20  # Pixels. A smaller surface is mostly edge.
_MOST = 40  # Only this many of the largest surfaces are read.
_FULL = 20  # A change in brightness across a surface, of 255, that leaves no doubt.


class Shading(NamedTuple):
    towards: complex  # The brighter side. Its length is 1 if all is clearly shaded one way.
    agreeing: int  # How many surfaces are clearly brighter on that side.


def shading(rgb: Pixels, surfaces: Surfaces, subject: set[Shape]) -> Shading:
    sizes = np.bincount(surfaces.fills.ravel(), minlength=len(surfaces.shapes) + 1)
    numbers = [n for n, shape in enumerate(surfaces.shapes, 1) if shape in subject and sizes[n] > 3]
    numbers = sorted(sorted(numbers, key=lambda number: -sizes[number])[:_MOST])
    labels = _merge_tones(surfaces.shapes, numbers)[surfaces.fills]

    inner = labels[1:-1, 1:-1]  # A pixel at a surface's edge is part something else.
    is_inside = (inner > 0) & (inner == labels[:-2, 1:-1]) & (inner == labels[2:, 1:-1])
    is_inside &= (inner == labels[1:-1, :-2]) & (inner == labels[1:-1, 2:])
    y, x = np.nonzero(is_inside)
    light = rgb[1:-1, 1:-1][is_inside] @ np.array(LUMA)
    areas, slopes = _slopes(inner[is_inside], x.astype(float), y.astype(float), light)
    if not areas.size:
        return Shading(0j, 0)
    votes = slopes / np.maximum(np.abs(slopes), _FULL)
    towards = complex((votes * areas).sum() / areas.sum())
    agreeing = (votes * towards.conjugate()).real > 0.6 * abs(towards)
    return Shading(towards, int(agreeing.sum()))


def _merge_tones(shapes: list[Shape], numbers: list[int]) -> NDArray[np.intp]:
    """A label for each shape's number. Flat shading is a lighter or darker patch on a surface."""
    labels = np.zeros(len(shapes) + 1, np.intp)
    labels[numbers] = range(1, len(numbers) + 1)
    patches: dict[int, list[int]] = defaultdict(list)
    for place, number in enumerate(numbers):
        patch = shapes[number - 1]
        if not patch.stroke[3] and tag(patch.element) != "text":
            bases = (n for n in reversed(numbers[:place]) if _is_tone(patch, shapes[n - 1]))
            patches[next(bases, 0)].append(number)
    for base in sorted(patches):
        if base and len(patches[base]) <= 2:  # Any more are spots or stripes.
            labels[patches[base]] = labels[base]
    return labels


def _is_tone(patch: Shape, base: Shape) -> bool:
    if not 0.06 * base.box.area < patch.box.area <= base.box.area:
        return False
    # On a gradient, which is the shading, a patch is a feature such as a wing.
    if patch.box.share_in(base.box) < 0.9 or "url(" in base.element.get("fill", ""):
        return False
    hue, lightness, saturation = rgb_to_hls(*patch.fill[:3])
    base_hue, base_lightness, base_saturation = rgb_to_hls(*base.fill[:3])
    is_grey = max(saturation, base_saturation) < 0.2 or max(lightness, base_lightness) > 0.97
    is_same_hue = abs((hue - base_hue + 0.5) % 1 - 0.5) < 0.03
    dx, dy = (a - b for a, b in zip(patch.box.centre, base.box.centre, strict=True))
    is_belly = (lightness - base_lightness) * dy > 0 and abs(dy) > 1.5 * abs(dx)
    return (is_grey or is_same_hue) and abs(lightness - base_lightness) < 0.3 and not is_belly


def _slopes(
    labels: NDArray[np.intp], x: NDArray, y: NDArray, light: NDArray
) -> tuple[NDArray, NDArray]:
    """Each surface's area, and the change in light across it as x + yj, by least squares."""
    areas = np.bincount(labels)
    kept = areas >= _SMALLEST

    def mean(values: NDArray) -> NDArray:
        return np.bincount(labels, values)[kept] / areas[kept]

    mx, my, ml = mean(x), mean(y), mean(light)
    xx, yy, xy = mean(x * x) - mx * mx + 1, mean(y * y) - my * my + 1, mean(x * y) - mx * my
    xl, yl = mean(x * light) - mx * ml, mean(y * light) - my * ml
    determinant = xx * yy - xy * xy
    across, down = (xl * yy - yl * xy) / determinant, (yl * xx - xl * xy) / determinant
    # Gradients are aimed either in a shape's box or on the canvas: go halfway between the two.
    stretch, span = (xx / yy) ** 0.125, 3.5 * (xx * yy) ** 0.25
    return areas[kept], span * (across * stretch + 1j * down / stretch)
