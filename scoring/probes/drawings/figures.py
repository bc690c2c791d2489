"""Subjects and objects: read from data, posed, and fitted to a box."""

from cmath import rect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from math import radians
from typing import Any

import yaml

from scoring.probes.chance import Chance
from scoring.probes.drawings.shapes import Shape, bounds, read_shapes
from scoring.probes.layout import Box


@dataclass(frozen=True)
class Pose:
    facing: int  # 1 is right and -1 is left.
    nose_down: float = 0  # In degrees.
    airborne: bool = False


POSES = {
    "facing-left": Pose(-1),
    "facing-right": Pose(1),
    "leaping": Pose(1, nose_down=-15, airborne=True),
    "tipping": Pose(-1, nose_down=13),
}


@dataclass(frozen=True)
class Figure:
    name: str
    palette: str
    parts: dict[str, list[Shape]]

    @property
    def shapes(self) -> list[Shape]:
        return [shape for shapes in self.parts.values() for shape in shapes]

    def moved(self, move: Callable[[complex], complex], *, only: str | None = None) -> "Figure":
        """Moves the points, with no `transform`, so that light doesn't turn with the figure."""
        parts = {
            name: [shape.moved(move) for shape in shapes] if only in (None, name) else shapes
            for name, shapes in self.parts.items()
        }
        return replace(self, parts=parts)

    def keeping(self, wanted: Callable[[str, Shape], bool]) -> "Figure":
        parts = {
            name: kept
            for name, shapes in self.parts.items()
            if (kept := [shape for shape in shapes if wanted(name, shape)])
        }
        return replace(self, parts=parts)

    def posed(self, pose: Pose) -> "Figure":
        turn = rect(1, radians(pose.nose_down))
        return self.moved(lambda p: complex(pose.facing * (p * turn).real, (p * turn).imag))

    def fitted(self, box: Box) -> "Figure":
        x, y, width, height = bounds(self.shapes)
        return self.moved(lambda p: complex(*box.at((p.real - x) / width, (p.imag - y) / height)))


def figure(name: str, chance: Chance) -> Figure:
    data = (art("subjects") | art("objects"))[name]
    parts = {
        part: [shape for text in texts for shape in read_shapes(text)]
        for part, texts in data["parts"].items()
    }
    return Figure(name, chance.pick(data["palettes"]), parts)


@cache
def art(name: str) -> dict[str, Any]:
    text = files("scoring.probes.drawings").joinpath(f"{name}.yaml").read_bytes()
    return yaml.load(text, yaml.BaseLoader)
