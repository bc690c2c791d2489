"""One drawing, ready to be measured: its scene, its picture, and sketches of parts of it."""

from collections.abc import Collection
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scoring.svg.measure.box import Box, union
from scoring.svg.measure.scene import Scene, Shape
from scoring.svg.render.canvas import UNSIZED, canvas_of, is_sized
from scoring.svg.render.css import add_style
from scoring.svg.render.draw import cairo_png, pixels, resvg_png
from scoring.svg.render.prepare import prepare
from scoring.svg.render.values import Element

Renderer = Literal["resvg", "cairosvg"]
Pixels = NDArray[np.uint8]

SHRINK = 3  # Sketches are a third as wide as the picture, and so cost about a ninth as much.


class Drawing:
    def __init__(self, original: Element, renderer: Renderer = "resvg") -> None:
        self.original, self.renderer = original, renderer
        self.canvas = canvas_of(original, UNSIZED if is_sized(original) else _extent(original))
        self.prepared = prepare(original)
        self.scene = Scene(self.prepared.root, Box(*self.canvas.viewbox))

    def png(self, renderer: Renderer) -> bytes:
        if renderer == "cairosvg":
            return cairo_png(self.original, self.canvas)
        self.canvas.frame(self.prepared.root)
        return resvg_png(self.prepared.root, self.prepared.background)

    @cached_property
    def picture_png(self) -> bytes:
        return self.png(self.renderer)

    @cached_property
    def picture(self) -> Image.Image:
        return pixels(self.picture_png).convert("RGB")

    @cached_property
    def small(self) -> Pixels:
        """The picture at a sketch's size."""
        return np.asarray(self.picture.reduce(SHRINK))

    def sketch(self, styles: dict[Element, str], css: str = "", *, opaque: bool = False) -> Pixels:
        """A small RGBA picture, with more CSS on some elements."""
        root = self.prepared.root
        before = {element: element.get("style", "") for element in styles}
        self.canvas.frame(root, SHRINK)
        try:
            for element, style in styles.items():
                add_style(element, style)
            png = resvg_png(root, self.prepared.background if opaque else None, css or None)
        finally:
            for element, style in before.items():
                element.set("style", style)
        return np.asarray(pixels(png))

    def without(self, shapes: Collection[Shape]) -> Pixels:
        return self.sketch({shape.element: "display:none" for shape in shapes}, opaque=True)

    def coverage(self, shapes: Collection[Shape]) -> NDArray[np.float64]:
        """How opaque these shapes alone make each pixel, clipped and masked but not filtered."""
        own = {shape.element for shape in shapes}
        others = {leaf: "visibility:hidden" for leaf in self.scene.leaves if leaf not in own}
        return self.sketch(others, "*{filter:none}")[..., 3] / 255


def _extent(original: Element) -> tuple[float, float]:
    """For a drawing with no size: from the origin to the far corner of what it paints."""
    scene = Scene(prepare(original).root, Box(0, 0, *UNSIZED))
    box = union(shape.reach for shape in scene.shapes if shape.is_painted)
    return (box.right, box.bottom) if box and box.right > 0 and box.bottom > 0 else UNSIZED
