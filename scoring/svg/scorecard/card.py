"""What scoring gives back. Web workers import this, so it needs only the standard library."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

# Raise this whenever the same reply and expectations could get another scorecard.
SCORER_VERSION = 1

LINES = {
    "parseability": "Parseability",
    "completeness": "Structural completeness",
    "proportion": "Proportion",
    "occlusion": "Occlusion and layering",
    "lighting": "Lighting consistency",
    "detail": "Detail density",
    "readability": "Semantic readability",
}
CHECKS = (
    "parseable",
    "viewbox_present",
    "occlusion_correct",
    "renderable",
    "viewbox_correct",
    "parts_present",
    "region_correct",
    "light_correct",
    "portable",
)

Rect = tuple[float, float, float, float]  # x, y, width and height, in viewBox units.
Metric = bool | int | float | str | None


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_MEASURED = "not_measured"


@dataclass(frozen=True)
class Line:
    status: Status
    value: float | None
    why: str

    @classmethod
    def judged(cls, passed: bool, value: float, why: str) -> "Line":
        return cls(Status.PASS if passed else Status.FAIL, round(float(value), 4), why)

    @classmethod
    def unknown(cls, why: str) -> "Line":
        return cls(Status.NOT_MEASURED, None, why)

    @property
    def passed(self) -> bool | None:
        return None if self.status is Status.NOT_MEASURED else self.status is Status.PASS


@dataclass(frozen=True)
class ExpectedPart:
    """A part that the case asks for. `iou` is None if the case gives it no box."""

    name: str
    expected: Rect | None
    found: Rect | None
    iou: float | None


@dataclass(frozen=True)
class Scorecard:
    checks: dict[str, bool | None]
    lines: dict[str, Line]
    parts: dict[str, Rect] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    canvas: Rect | None = None
    expected: tuple[ExpectedPart, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "checks": dict(self.checks),
            "lines": {
                key: {"status": line.status.value, "value": line.value, "why": line.why}
                for key, line in self.lines.items()
            },
            "parts": {name: list(box) for name, box in self.parts.items()},
            "metrics": dict(self.metrics),
            "canvas": _listed(self.canvas),
            "expected": [
                {
                    "name": part.name,
                    "expected": _listed(part.expected),
                    "found": _listed(part.found),
                    "iou": part.iou,
                }
                for part in self.expected
            ],
            "scorer_version": SCORER_VERSION,
        }


def _listed(box: Rect | None) -> list[float] | None:
    return None if box is None else list(box)
