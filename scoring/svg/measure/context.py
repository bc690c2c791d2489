"""What an element inherits: its viewport, which percentages are of, and its properties."""

import math
from dataclasses import dataclass

from scoring.svg.render.values import FONT_SIZE, Element, length

_INHERITED = frozenset(
    """fill fill-opacity stroke stroke-opacity stroke-width color visibility font-family font-weight
    text-anchor dominant-baseline letter-spacing marker-start marker-mid marker-end""".split()  # noqa: SIM905
)
_FONT_SIZES = {"xx-small": "9", "x-small": "10", "small": "13", "medium": "16", "large": "18"}
_FONT_SIZES |= {"x-large": "24", "xx-large": "32", "smaller": "83%", "larger": "120%"}
_ACROSS = frozenset(("x", "x1", "x2", "cx", "dx", "rx", "width"))
_DOWN = frozenset(("y", "y1", "y2", "cy", "dy", "ry", "height"))


@dataclass(frozen=True, slots=True)
class Context:
    width: float
    height: float
    properties: dict[str, str]
    font_size: float = FONT_SIZE

    def inside(self, element: Element) -> "Context":
        own = {
            str(name): str(value).strip()
            for name, value in element.items()
            if name in _INHERITED and value != "inherit"
        }
        size = self.font_size
        if written := element.get("font-size"):
            found = length(_FONT_SIZES.get(written, written), size, size)
            size = found if found is not None and found >= 0 else size
        return Context(self.width, self.height, self.properties | own, size)

    def length(self, name: str, text: str | None) -> float | None:
        """The value of an attribute with this name, in user units."""
        if name in _ACROSS:
            whole = self.width
        elif name in _DOWN:
            whole = self.height
        else:
            whole = math.hypot(self.width, self.height) / math.sqrt(2)
        return length(text, whole, self.font_size)

    def lengths(self, element: Element, *names: str) -> list[float]:
        return [self.length(name, element.get(name)) or 0.0 for name in names]
