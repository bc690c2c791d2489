"""What part of the plane a drawing shows, and in what shape of picture."""

import math
from dataclasses import dataclass

from scoring.svg.render.values import Element, length
from scoring.svg.reply import viewbox

SIDE = 512
UNSIZED = (300.0, 150.0)  # What CSS gives an image that has no size of its own.


@dataclass(frozen=True)
class Canvas:
    viewbox: tuple[float, float, float, float]
    size: tuple[int, int]  # Of the picture, in pixels.
    is_filled: bool  # The viewBox has the picture's shape, but for rounding to whole pixels.

    def frame(self, root: Element, shrink: int = 1) -> None:
        """Make the root draw this canvas, at 1/`shrink` of the picture's size."""
        root.set("viewBox", " ".join(map(repr, self.viewbox)))
        if self.is_filled:  # Or a sliver of white would edge the picture.
            root.set("preserveAspectRatio", "none")
        root.set("width", str(-(-self.size[0] // shrink)))
        root.set("height", str(-(-self.size[1] // shrink)))


def is_sized(root: Element) -> bool:
    return viewbox(root) is not None or all(_own_size(root))


def canvas_of(root: Element, fallback: tuple[float, float] = UNSIZED) -> Canvas:
    """The viewBox, or else the width and height, or else `fallback`."""
    width, height = _own_size(root)
    box = viewbox(root) or (0.0, 0.0, width or fallback[0], height or fallback[1])
    if not (width and height):
        width, height = box[2:]
    longer = max(width, height)
    across, down = (max(1, round(side / longer * SIDE)) for side in (width, height))
    return Canvas(box, (across, down), math.isclose(width * box[3], height * box[2], rel_tol=1e-3))


def _own_size(root: Element) -> tuple[float, float]:
    """Zero for a side that is absent, a percentage or not positive."""
    width, height = (length(root.get(side)) or 0 for side in ("width", "height"))
    return (width if 0 < width < 1e300 else 0), (height if 0 < height < 1e300 else 0)
