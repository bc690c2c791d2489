"""Estimate where text lies, from the widths of the fonts that draw it."""

import re
from dataclasses import dataclass, field

from scoring.svg.measure.context import Context
from scoring.svg.measure.outline import Outline, rectangle
from scoring.svg.measure.paths import path_outline
from scoring.svg.render.fonts import EM, font
from scoring.svg.render.values import Element, tag

_ASCENT, _HEIGHT = 0.9, 1.12  # Of a line, in ems.
_ANCHORS = {"middle": 0.5, "end": 1.0}
_BASELINES = {"middle": 0.26, "central": 0.34, "hanging": 0.72, "text-before-edge": 0.9}
_SPACES = re.compile(r"[ \t\r\n]++")
_WIDE = re.compile("[\u2e80-\U0010ffff]")  # CJK and emoji, which other fonts draw an em wide.


def text_outlines(
    text: Element, context: Context, by_id: dict[str, Element]
) -> dict[Element, Outline]:
    """The outline of the text, and of each span in it."""
    layout = _Layout(by_id)
    layout.add(text, context, ())
    layout.end_chunk()
    return layout.outlines


@dataclass
class _Layout:
    by_id: dict[str, Element]
    outlines: dict[Element, Outline] = field(default_factory=dict)
    # The runs since the last absolute x, which text-anchor moves as one.
    chunk: list[tuple[tuple[Element, ...], list[complex]]] = field(default_factory=list)
    anchor: float = 0
    x: float = 0
    y: float = 0
    space: float = 0  # A space takes room only once a word follows it.

    def add(self, element: Element, context: Context, above: tuple[Element, ...]) -> None:
        owners = (*above, element)
        if tag(element) == "textPath":
            path = self.by_id.get(element.get("href", "")[1:])
            if path is not None and "".join(map(str, element.itertext())).strip():
                self._extend(owners, path_outline(path.get("d", "")))
            return
        x, y, dx, dy = (_first(element, name, context) for name in ("x", "y", "dx", "dy"))
        if x is not None:
            self.end_chunk()
            self.x = x
        self.x += dx or 0
        self.y = (self.y if y is None else y) + (dy or 0)
        self._write(element.text, context, owners)
        for child in element:
            if tag(child) in ("tspan", "textPath", "a") and child.get("display") != "none":
                self.add(child, context.inside(child), owners)
            self._write(child.tail, context, owners)

    def _write(self, text: str | None, context: Context, owners: tuple[Element, ...]) -> None:
        text = _SPACES.sub(" ", text or "")
        if text.startswith(" ") and self.chunk:
            self.space = _width(" ", context)
        if not (words := text.strip(" ")):
            return
        if not self.chunk:
            self.anchor = _ANCHORS.get(context.properties.get("text-anchor", ""), 0)
        size, width = context.font_size, _width(words, context)
        drop = _BASELINES.get(context.properties.get("dominant-baseline", ""), 0)
        self.x += self.space
        top = self.y + (drop - _ASCENT) * size
        self.chunk.append((owners, rectangle(self.x, top, width, _HEIGHT * size).points))
        self.x += width
        self.space = _width(" ", context) if text.endswith(" ") else 0

    def end_chunk(self) -> None:
        for owners, corners in self.chunk:
            shift = self.anchor * (self.x - self.chunk[0][1][0].real)
            self._extend(owners, Outline([corner - shift for corner in corners]))
        self.chunk, self.space = [], 0

    def _extend(self, owners: tuple[Element, ...], outline: Outline) -> None:
        for owner in owners:
            whole = self.outlines.setdefault(owner, Outline())
            whole.points += outline.points
            whole.cubics += outline.cubics
            whole.arcs += outline.arcs


def _first(element: Element, name: str, context: Context) -> float | None:
    values = element.get(name, "").replace(",", " ").split()
    return context.length(name, values[0]) if values else None


def _width(words: str, context: Context) -> float:
    properties = context.properties
    is_bold = properties.get("font-weight") in ("bold", "bolder", "600", "700", "800", "900")
    face = font(properties.get("font-family", "serif"), bold=is_bold)
    narrow, wide = _WIDE.subn("", words[:10_000])
    spacing = context.length("letter-spacing", properties.get("letter-spacing")) or 0
    return (face.getlength(narrow) / EM + wide) * context.font_size + spacing * len(words)
