"""Upright boxes."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def grown(self, margin: float) -> "Box":
        x, y, width, height = self
        return Box(x - margin, y - margin, width + 2 * margin, height + 2 * margin)

    def shared(self, other: "Box") -> float:
        """The area that lies in both."""
        width = min(self.right, other.right) - max(self.x, other.x)
        height = min(self.bottom, other.bottom) - max(self.y, other.y)
        return width * height if width > 0 and height > 0 else 0.0

    def share_in(self, other: "Box") -> float:
        return self.shared(other) / self.area if self.area else 0.0

    def iou(self, other: "Box") -> float:
        if self == other:  # Even if it is a line, with no area.
            return 1.0
        shared = self.shared(other)
        return shared / (self.area + other.area - shared) if shared else 0.0


def around(xs: list[float], ys: list[float]) -> Box | None:
    """The box around some points; None if there are none, or no renderer could place them."""
    if not xs:
        return None
    left, top = min(xs), min(ys)
    box = Box(left, top, max(xs) - left, max(ys) - top)
    return box if sum(map(abs, box)) < 1e38 else None


def union(boxes: Iterable[Box]) -> Box | None:
    xs: list[float] = []
    ys: list[float] = []
    for x, y, width, height in boxes:
        xs += x, x + width
        ys += y, y + height
    return around(xs, ys)
