"""Affine transforms, and the two ways to write them: SVG's and CSS's."""

import math
import re
from typing import NamedTuple

from scoring.svg.render.values import NUMBER, length, quantity

_FUNCTION = re.compile(r"[\s,]*+([a-zA-Z3]++)\s*+\(([^()]*+)\)\s*+")
_ARGUMENT = re.compile(rf"{NUMBER}[a-zA-Z%]*+|[^\s,]")
_RADIANS = {"": math.pi / 180, "deg": math.pi / 180, "rad": 1, "grad": math.pi / 200}
_RADIANS["turn"] = math.tau


class Matrix(NamedTuple):
    """x' = ax + cy + e and y' = bx + dy + f, as in SVG's `matrix()`."""

    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    def __matmul__(self, inner: "Matrix") -> "Matrix":
        a, b, c, d, e, f = self
        g, h, i, j, k, m = inner
        return Matrix(
            a * g + c * h,
            b * g + d * h,
            a * i + c * j,
            b * i + d * j,
            a * k + c * m + e,
            b * k + d * m + f,
        )

    def __str__(self) -> str:
        return f"matrix({' '.join(map(repr, self))})"

    def about(self, x: float, y: float) -> "Matrix":
        return Matrix(e=x, f=y) @ self @ Matrix(e=-x, f=-y)

    def turn(self, x: float, y: float) -> tuple[float, float]:
        """Transform a direction, which translation does not move."""
        return self.a * x + self.c * y, self.b * x + self.d * y


IDENTITY = Matrix()


def parse_transform(text: str, width: float = 0, height: float = 0) -> Matrix | None:
    """None if any of it is not valid. Percentages are of `width` and `height`."""
    matrix, position, text = IDENTITY, 0, text.strip()
    while position < len(text) and text != "none":
        if (call := _FUNCTION.match(text, position)) is None:
            return None
        try:
            matrix @= _step(call[1].lower(), _ARGUMENT.findall(call[2]), width, height)
        except ValueError:
            return None
        position = call.end()
    return matrix


def _step(name: str, arguments: list[str], width: float, height: float) -> Matrix:
    match name, *arguments:
        case "matrix", _, _, _, _, _, _:
            return Matrix(*map(_length, arguments))
        case ("translate", x, y) | ("translate3d", x, y, _):
            return Matrix(e=_length(x, width), f=_length(y, height))
        case "translate" | "translatex", x:
            return Matrix(e=_length(x, width))
        case "translatey", y:
            return Matrix(f=_length(y, height))
        case "translatez", _:
            return IDENTITY
        case ("scale", x, y) | ("scale3d", x, y, _):
            return Matrix(a=_length(x), d=_length(y))
        case "scale", both:
            return Matrix(a=_length(both), d=_length(both))
        case "scalex", x:
            return Matrix(a=_length(x))
        case "scaley", y:
            return Matrix(d=_length(y))
        case "rotate" | "rotatez", angle:
            cos, sin = math.cos(_angle(angle)), math.sin(_angle(angle))
            return Matrix(cos, sin, -sin, cos)
        case "rotate", angle, x, y:
            return _step("rotate", [angle], 0, 0).about(_length(x), _length(y))
        case "rotatex", angle:
            return Matrix(d=math.cos(_angle(angle)))
        case "rotatey", angle:
            return Matrix(a=math.cos(_angle(angle)))
        case "skew", x, y:
            return Matrix(b=math.tan(_angle(y)), c=math.tan(_angle(x)))
        case "skew" | "skewx", x:
            return Matrix(c=math.tan(_angle(x)))
        case "skewy", y:
            return Matrix(b=math.tan(_angle(y)))
    raise ValueError(name)


def _length(text: str, whole: float = 1) -> float:
    if (value := length(text, whole)) is None:
        raise ValueError(text)
    return value


def _angle(text: str) -> float:
    found = quantity(text)
    if found is None or found[1] not in _RADIANS:
        raise ValueError(text)
    return found[0] * _RADIANS[found[1]]
