"""The two placements that depend on a box: a transform's origin, and a nested viewport."""

from dataclasses import replace

from scoring.svg.measure.box import Box
from scoring.svg.measure.context import Context
from scoring.svg.render.matrix import IDENTITY, Matrix, parse_transform
from scoring.svg.render.values import Element, length
from scoring.svg.reply import viewbox

_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
_ALIGNMENTS = {"Min": 0.0, "Max": 1.0}


def about_origin(transform: str, origin: str, frame: Box) -> Matrix:
    """`frame` is the box that `transform-box` names."""
    matrix = parse_transform(transform, frame.width, frame.height) or IDENTITY
    across, down = [*origin.split(), "center"][:2] if origin.strip() else ("0", "0")
    if across in ("top", "bottom") or down in ("left", "right"):
        across, down = down, across
    x = frame.x + (length(_SIDES.get(across, across), frame.width) or 0)
    y = frame.y + (length(_SIDES.get(down, down), frame.height) or 0)
    return matrix.about(x, y) if x or y else matrix


def viewport(svg: Element, context: Context) -> tuple[Matrix, Context] | None:
    """How a nested `<svg>` places its children; None if it has no room for them."""
    x, y = context.lengths(svg, "x", "y")
    width, height = (context.length(side, svg.get(side)) for side in ("width", "height"))
    width = context.width if width is None else width
    height = context.height if height is None else height
    if width <= 0 or height <= 0:
        return None
    view = Box(*(viewbox(svg) or (0, 0, width, height)))
    across, down = width / view.width, height / view.height
    fit = svg.get("preserveAspectRatio", "").strip()
    if not fit.startswith("none"):
        across = down = max(across, down) if fit.endswith("slice") else min(across, down)
        x += (width - view.width * across) * _ALIGNMENTS.get(fit[1:4], 0.5)
        y += (height - view.height * down) * _ALIGNMENTS.get(fit[5:8], 0.5)
    matrix = Matrix(across, 0, 0, down, x - view.x * across, y - view.y * down)
    return matrix, replace(context, width=view.width, height=view.height)
