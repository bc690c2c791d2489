"""Walk a prepared tree as a renderer does, and note where each shape lands."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from scoring.svg.measure.box import Box, union
from scoring.svg.measure.context import Context
from scoring.svg.measure.outline import Outline
from scoring.svg.measure.paint import CLEAR, UNKNOWN, Effect, Paints
from scoring.svg.measure.placing import about_origin, viewport
from scoring.svg.measure.shapes import SHAPES, shape_outline
from scoring.svg.measure.text import text_outlines
from scoring.svg.render.matrix import IDENTITY, Matrix
from scoring.svg.render.uses import COPY_OF, GROUPS
from scoring.svg.render.values import SVG, Element, Rgba, ids, opacity, tag

FAINTEST = 0.02  # Paint more transparent than this can't be seen.


@dataclass(frozen=True, eq=False, slots=True)
class Shape:
    element: Element
    box: Box  # Its geometry, in viewBox units.
    reach: Box  # With its stroke.
    fill: Rgba  # Alpha includes the opacity of the groups above.
    stroke: Rgba
    effect: Effect
    names: tuple[str, ...]  # The ids and classes on it and above it, outermost first.
    is_hidden: bool

    @property
    def paint(self) -> Rgba:
        return self.fill if self.fill[3] >= FAINTEST else self.stroke

    @property
    def is_painted(self) -> bool:
        return not self.is_hidden and self.paint[3] >= FAINTEST


class Named(NamedTuple):
    """An element with an id or a class, and the shapes that it draws."""

    id: str | None  # None for a copy made by <use>.
    names: tuple[str, ...]
    shapes: list[Shape]


class _State(NamedTuple):
    context: Context
    matrix: Matrix = IDENTITY
    opacity: float = 1
    effect: Effect = Effect()
    names: tuple[str, ...] = ()


class Scene:
    """Shapes in painting order. Placements that resvg can't work out are written into the tree."""

    def __init__(self, root: Element, canvas: Box) -> None:
        self.canvas = canvas
        self.shapes: list[Shape] = []
        self.named: list[Named] = []
        self.leaves: set[Element] = set()  # The shapes' elements, and those with no outline.
        self._root = root
        self._by_id = ids(root)
        self._paints = Paints(self._by_id)
        self._visit(root, _State(Context(canvas.width, canvas.height, {})))
        self.painted = [s for s in self.shapes if s.is_painted and s.reach.shared(canvas)]

    def boxes(self) -> dict[str, Box]:
        """The box of each drawn element that has an id."""
        return {
            each.id: box
            for each in self.named
            if each.id and not all(shape.is_hidden for shape in each.shapes)
            if (box := union(shape.box for shape in each.shapes))
        }

    def is_backdrop(self, shape: Shape) -> bool:
        """Whether it spans the canvas, as sky and ground do."""
        box, canvas = shape.box, self.canvas
        across = min(box.right, canvas.right) - max(box.x, canvas.x)
        down = min(box.bottom, canvas.bottom) - max(box.y, canvas.y)
        return across > 0.95 * canvas.width or down > 0.95 * canvas.height

    def _visit(self, element: Element, above: _State) -> None:
        kind = tag(element)
        is_drawn = kind in SHAPES or kind in GROUPS or kind == "text"
        if not is_drawn or element.get("display") == "none" or not _applies(element):
            return
        context, names = above.context.inside(element), _names(element)
        matrix = above.matrix
        if "transform" in element.attrib or kind == "use":
            matrix @= self._transform(element, context)
        effect = above.effect
        if value := element.get("filter"):
            own = self._paints.effect(value, matrix)
            effect = Effect(own.blurred or effect.blurred, own.drop or effect.drop)
        alpha = above.opacity * opacity(element.get("opacity"))
        inherited = () if element is self._root else above.names + names
        first, place = len(self.shapes), len(self.named)
        self._draw(element, _State(context, matrix, alpha, effect, inherited))
        if names and (shapes := self.shapes[first:]):
            self.named.insert(place, Named(element.get("id"), names, shapes))

    def _draw(self, element: Element, state: _State) -> None:
        kind = tag(element)
        if kind in SHAPES:
            self._add(element, shape_outline(element, state.context), state)
        elif kind == "text":
            self._add_text(element, state)
        else:
            if kind == "svg" and element is not self._root:
                if (inner := viewport(element, state.context)) is None:
                    return
                state = state._replace(matrix=state.matrix @ inner[0], context=inner[1])
            children = list(element)
            if kind == "switch":
                children = [child for child in children if _is_choice(child)][:1]
            for child in children:
                self._visit(child, state)

    def _add(self, element: Element, outline: Outline, state: _State) -> Shape | None:
        self.leaves.add(element)
        if (box := outline.box(state.matrix)) is None:
            return None
        context, kind, matrix = state.context, tag(element), state.matrix
        fill, stroke = self._paints.of("fill", context), self._paints.of("stroke", context)
        if kind in ("image", "foreignObject"):
            fill, stroke = UNKNOWN if element.get("href") else CLEAR, CLEAR
        width = context.length("stroke-width", context.properties.get("stroke-width"))
        scale = math.sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c))
        width = (1 if width is None or width < 0 else width) * scale if stroke[3] else 0
        is_hidden = context.properties.get("visibility") in ("hidden", "collapse")
        shape = Shape(
            element,
            box,
            box.grown(width / 2),
            (*fill[:3], fill[3] * state.opacity) if box.area and kind != "line" else CLEAR,
            (*stroke[:3], stroke[3] * state.opacity) if width else CLEAR,
            state.effect,
            state.names,
            is_hidden or not state.opacity or not scale,
        )
        self.shapes.append(shape)
        return shape

    def _add_text(self, text: Element, state: _State) -> None:
        outlines = text_outlines(text, state.context, self._by_id)
        if shape := self._add(text, outlines.pop(text, Outline()), state):
            for span, outline in outlines.items():
                if (names := _names(span)) and (box := outline.box(state.matrix)):
                    self.named.append(Named(span.get("id"), names, [replace(shape, box=box)]))

    def _transform(self, element: Element, context: Context) -> Matrix:
        text = element.get("transform", "")
        frame = Box(0, 0, context.width, context.height)
        if element.attrib.pop("transform-box", "") in ("fill-box", "content-box", "stroke-box"):
            frame = self._own_box(element, context) or frame
        matrix = about_origin(text, str(element.attrib.pop("transform-origin", "")), frame)
        if tag(element) == "use":
            x, y = context.lengths(element, "x", "y")
            matrix @= Matrix(e=x, f=y)
            element.tag = f"{SVG}g"  # Its copy is already inside it.
        element.set("transform", str(matrix))
        return matrix

    def _own_box(self, element: Element, context: Context) -> Box | None:
        """Its box before its own transform, from a trial walk that leaves no shapes behind."""
        first, place = len(self.shapes), len(self.named)
        x, y = context.lengths(element, "x", "y") if tag(element) == "use" else (0, 0)
        self._draw(element, _State(context, Matrix(e=x, f=y)))
        box = union(shape.box for shape in self.shapes[first:])
        del self.shapes[first:], self.named[place:]
        return box


def _names(element: Element) -> tuple[str, ...]:
    own = element.get("id") or element.get(COPY_OF)
    return (*([own] if own else []), *element.get("class", "").split())


def _applies(element: Element) -> bool:
    languages = element.get("systemLanguage", "en").split(",")
    is_english = any(each.strip().partition("-")[0] == "en" for each in languages)
    return is_english and "requiredExtensions" not in element.attrib


def _is_choice(child: Element) -> bool:
    return tag(child) not in ("title", "desc", "metadata", "foreignObject") and _applies(child)
