"""The shapes that figures are made of, each read from one line of text.

    coat M0 0 L9 0 Q9 9 0 9 Z     a filled path, in absolute M, L, Q, C and Z
    coat line WIDTH M0 0 L9 9     a stroked path
    coat oval X Y RX RY
    coat box X Y WIDTH HEIGHT RADIUS
    eye X Y RADIUS

The first word is the ink. A leading + marks a detail, which a plainer drawing leaves out.
Points are complex numbers, so that turning and scaling them is a multiplication.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from scoring.probes.layout import Box

Step = tuple[str, tuple[complex, ...]]


@dataclass(frozen=True)
class Shape:
    ink: str
    steps: tuple[Step, ...]
    line_width: float = 0
    is_detail: bool = False

    def moved(self, move: Callable[[complex], complex]) -> "Shape":
        steps = tuple((verb, tuple(map(move, points))) for verb, points in self.steps)
        return replace(self, steps=steps)

    def path(self) -> str:
        return "".join(
            verb + " ".join(f"{point.real:.1f} {point.imag:.1f}" for point in points)
            for verb, points in self.steps
        )

    def outline(self) -> Iterator[complex]:
        """Points on the curves themselves: control points would overstate the bounds."""
        pen = 0j
        for verb, points in self.steps:
            if verb in "QC":
                yield from (_along([pen, *points], eighth / 8) for eighth in range(1, 8))
            if points:
                yield (pen := points[-1])


def read_shapes(text: str) -> list[Shape]:
    match text.removeprefix("+").split():
        case ["eye", *numbers]:
            x, y, r = map(float, numbers)
            glint = f"+white oval {x + r / 3} {y - r / 2.5} {r / 2.8} {r / 2.8}"
            return read_shapes(f"dark oval {x} {y} {r} {r * 1.15}") + read_shapes(glint)
        case [ink, "oval", *numbers]:
            x, y, rx, ry = map(float, numbers)
            shape = Shape(ink, _rounded(Box(x - rx, y - ry, 2 * rx, 2 * ry), rx, ry))
        case [ink, "box", *numbers]:
            *box, radius = map(float, numbers)
            shape = Shape(ink, _rounded(Box(*box), radius, radius))
        case [ink, "line", width, *path]:
            shape = Shape(ink, _steps(" ".join(path)), float(width))
        case [ink, *path]:
            shape = Shape(ink, _steps(" ".join(path)))
    return [replace(shape, is_detail=text.startswith("+"))]


def bounds(shapes: Iterable[Shape]) -> Box:
    points = [point for shape in shapes for point in shape.outline()]
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def _steps(path: str) -> tuple[Step, ...]:
    steps = []
    for verb, text in re.findall(r"([MLQCZ])([^MLQCZ]*)", path):
        numbers = [float(number) for number in text.split()]
        steps.append((verb, tuple(map(complex, numbers[::2], numbers[1::2]))))
    return tuple(steps)


def _rounded(box: Box, rx: float, ry: float) -> tuple[Step, ...]:
    steps: list[Step] = []
    # Each corner, with the ways back along the side before it and on along the side after it.
    corners = [
        (0, 0, ry * 1j, rx),
        (1, 0, -rx, ry * 1j),
        (1, 1, -ry * 1j, -rx),
        (0, 1, rx, -ry * 1j),
    ]
    for across, down, back, on in corners:
        corner = complex(*box.at(across, down))
        steps.append(("L" if steps else "M", (corner + back,)))
        # 0.448 puts a cubic's handles where it best fits a quarter circle.
        steps.append(("C", (corner + 0.448 * back, corner + 0.448 * on, corner + on)))
    return (*steps, ("Z", ()))


def _along(points: list[complex], t: float) -> complex:
    while len(points) > 1:
        points = [a + (b - a) * t for a, b in pairwise(points)]
    return points[0]
