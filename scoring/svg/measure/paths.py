"""Read path data. As in a browser, a path with an error is drawn up to the error."""

import cmath
import math
import re
from collections.abc import Iterator

from scoring.svg.measure.outline import Arc, Outline
from scoring.svg.render.values import NUMBER

_COMMAND = re.compile(r"\s*+([MmLlHhVvCcSsQqTtAaZz])")
_NUMBER, _FLAG = rf"[\s,]*+({NUMBER})", r"[\s,]*+([01])"
_COUNTS = {"m": 2, "l": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "t": 2}
_ARGUMENTS = {command: re.compile(_NUMBER * count) for command, count in _COUNTS.items()}
_ARGUMENTS["a"] = re.compile(_NUMBER * 3 + _FLAG * 2 + _NUMBER * 2)  # Flags need no separator.
_COMMA = re.compile(r"[\s,]*+")


def path_outline(data: str) -> Outline:
    outline = Outline()
    here = start = control = 0j
    previous = ""
    for letter, values in _segments(data):
        command, origin = letter.lower(), here if letter.islower() else 0j
        points = [origin + complex(*values[i : i + 2]) for i in range(0, len(values) - 1, 2)]
        match command:
            case "m":
                here = start = points[0]
                previous = command
                continue
            case "z":
                points = [start]
            case "h":
                points = [complex(origin.real + values[0], here.imag)]
            case "v":
                points = [complex(here.real, origin.imag + values[0])]
            case "s" | "t":
                is_smooth = previous in (("c", "s") if command == "s" else ("q", "t"))
                points.insert(0, 2 * here - control if is_smooth else here)
            case "a":
                points = [origin + complex(*values[5:])]
                outline.arcs += _arc(here, points[0], *values[:5])
        end = points[-1]
        if len(points) == 3:
            control = points[1]
            outline.cubics.append((here, points[0], control, end))
        elif len(points) == 2:
            control = points[0]
            outline.cubics.append((here, (here + 2 * control) / 3, (end + 2 * control) / 3, end))
        outline.points += (here, end) if previous == "m" else (end,)
        here, previous = end, command
    return outline


def _segments(data: str) -> Iterator[tuple[str, list[float]]]:
    position = 0
    while command := _COMMAND.match(data, position):
        letter = command[1]
        if position == 0 and letter not in "Mm":
            return
        position = command.end()
        if letter in "Zz":
            yield letter, []
            continue
        while arguments := _ARGUMENTS[letter.lower()].match(data, position):
            values = [float(value) for value in arguments.groups()]
            if max(map(abs, values)) > 1e38:  # Renderers keep 32-bit floats.
                return
            yield letter, values
            position = arguments.end()
            letter = {"M": "L", "m": "l"}.get(letter, letter)
        if position == command.end():
            return
        position = _COMMA.match(data, position).end()  # type: ignore[union-attr]


def _arc(
    start: complex, end: complex, rx: float, ry: float, degrees: float, large: float, sweep: float
) -> list[Arc]:
    """Find the centre, by working where the ellipse is the unit circle (SVG 2, appendix B.2)."""
    rx, ry, tilt = abs(rx), abs(ry), cmath.rect(1, math.radians(degrees))
    if min(rx, ry, abs(start - end)) < 1e-30:
        return []
    half = (start - end) / 2 / tilt
    half = complex(half.real / rx, half.imag / ry)
    if (reach := abs(half)) > 1:  # Radii too small to span the ends grow until they do.
        rx, ry, half, reach = rx * reach, ry * reach, half / reach, 1
    centre = half / reach * math.sqrt(1 - reach * reach) * (1j if large == sweep else -1j)
    first, last = cmath.phase(half - centre), cmath.phase(-half - centre)
    if not sweep:
        first, last = last, first
    middle = (start + end) / 2 + complex(centre.real * rx, centre.imag * ry) * tilt
    return [Arc(middle, rx * tilt, ry * 1j * tilt, first, (last - first) % math.tau)]
