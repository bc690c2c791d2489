"""What a case asks of a drawing, read from its `expect`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from scoring.svg.measure.box import Box


class AskedPart(NamedTuple):
    name: str
    box: Box | None = None
    weight: float = 1
    aspect: tuple[float, float] | None = None


class Anchor(NamedTuple):
    part: str
    region: str


@dataclass(frozen=True)
class Asked:
    viewbox: Box | None
    parts: list[AskedPart]
    anchor: Anchor | None
    in_front: list[tuple[str, str]]
    light: str | None
    reference: str | None

    @classmethod
    def from_expect(cls, expect: dict[str, Any]) -> "Asked":
        return cls(
            _box(expect.get("viewbox")),
            [
                AskedPart(p["name"], _box(p.get("box")), p.get("weight", 1), p.get("aspect"))
                for p in expect.get("parts") or ()
            ],
            Anchor(**expect["anchor"]) if expect.get("anchor") else None,
            [(front, back) for front, back in expect.get("in_front") or ()],
            expect.get("light"),
            expect.get("reference"),
        )

    @property
    def names(self) -> list[str]:
        """Every part that it names anywhere, once."""
        names = [part.name for part in self.parts] + ([self.anchor.part] if self.anchor else [])
        return list(dict.fromkeys(names + [name for pair in self.in_front for name in pair]))

    @property
    def subject(self) -> str | None:
        """The part whose light is judged: the anchored one, the only one, or `subject`."""
        if self.anchor:
            return self.anchor.part
        if len(self.names) == 1:
            return self.names[0]
        return "subject" if "subject" in self.names else None


def _box(numbers: list[float] | None) -> Box | None:
    return Box(*map(float, numbers)) if numbers else None
