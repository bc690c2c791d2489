"""Where a scene's subject and second object go."""

from typing import Literal, NamedTuple

from scoring.probes.chance import Chance

Light = Literal[
    "top-left", "top", "top-right", "left", "right", "bottom-left", "bottom", "bottom-right"
]
Region = Literal[Light, "center"]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def at(self, across: float, down: float) -> tuple[float, float]:
        """The point at these fractions of the width and the height."""
        return self.x + across * self.width, self.y + down * self.height


def direction(name: str) -> tuple[int, int]:
    """A region or a light as a step from the center: top-left is (-1, -1)."""
    return ("right" in name) - ("left" in name), ("bottom" in name) - ("top" in name)


def place_subject(frame: Box, aspect: float, region: str, chance: Chance) -> Box:
    """As large as it can be with its center well inside the region's third of the frame."""
    share = chance.between(0.46, 0.52)
    width, height = _fit(aspect, share * frame.width, share * frame.height)
    across, down = (0.5 + step * 0.21 + chance.between(-0.012, 0.012) for step in direction(region))
    x, y = frame.at(across, down)
    return _within(frame, Box(x - width / 2, y - height / 2, width, height))


def place_object(frame: Box, aspect: float, subject: Box, *, side: int, in_front: bool) -> Box:
    """Over the subject's left (-1) or right (1) end, and lower in the frame if it is nearer."""
    width, height = _fit(aspect, 0.8 * subject.width, 0.6 * subject.height)
    # Deep enough that the shapes overlap, not just their boxes, yet no part need be hidden.
    overlap = min(0.35 * subject.width, 0.8 * width)
    x = subject.x + subject.width - overlap if side > 0 else subject.x + overlap - width
    base = subject.y + subject.height + (0.1 if in_front else -0.2) * height
    return _within(frame, Box(x, base - height, width, height))


def _fit(aspect: float, width: float, height: float) -> tuple[float, float]:
    return min(width, height * aspect), min(height, width / aspect)


def _within(frame: Box, box: Box) -> Box:
    """In whole units, which read better in a prompt."""
    width, height = max(1, round(box.width)), max(1, round(box.height))
    x = min(max(0, round(box.x)), frame.width - width)
    y = min(max(0, round(box.y)), frame.height - height)
    return Box(x, y, width, height)
