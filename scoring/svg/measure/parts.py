"""Find a part by its name, and tell whether it shows and what it lies over."""

from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scoring.svg.measure.box import Box, union
from scoring.svg.measure.drawing import Drawing, Pixels
from scoring.svg.measure.pixels import NOTICED, distance
from scoring.svg.measure.scene import Shape
from scoring.svg.measure.surfaces import SOLID, STANDS_OUT, Surfaces

MAX_TRIES = 12  # Each look at a candidate, or at a layer, is a sketch to draw.


class Part(NamedTuple):
    """One element's shapes that are painted on the canvas: padding does not stretch its box."""

    shapes: tuple[Shape, ...]
    box: Box


class Overlap(NamedTuple):
    share: float  # Of the smaller part, how much is painted by both.
    on_top: float  # Of that, how much the first part is uppermost in.


class Parts:
    def __init__(self, drawing: Drawing, surfaces: Surfaces) -> None:
        self.drawing, self.surfaces = drawing, surfaces
        self._shown: dict[tuple[Shape, ...], bool] = {}

    def is_named(self, name: str) -> bool:
        """Whether the source has it at all, drawn or not."""
        return any(
            each.get("id") == name or name in each.get("class", "").split()
            for each in self.drawing.original.iter("*")
        )

    def best(self, name: str, near: Box | None = None) -> Part | None:
        """Of the elements with this name that show, the closest to `near`, or the largest."""
        ranked = sorted(
            self._candidates(name),
            key=lambda part: (part.box.iou(near) if near else 0, part.box.area),
            reverse=True,
        )
        return next((part for part in ranked[:MAX_TRIES] if self._shows(part.shapes)), None)

    def whole(self, name: str) -> Part | None:
        """All the elements with this name as one part, if it shows."""
        candidates = self._candidates(name)
        if len(candidates) <= MAX_TRIES:
            candidates = [part for part in candidates if self._shows(part.shapes)]
        shapes = tuple(dict.fromkeys(shape for part in candidates for shape in part.shapes))
        box = union(shape.box for shape in shapes)
        return Part(shapes, box) if box and self._shows(shapes) else None

    def overlap(self, front: Part, back: Part) -> Overlap | None:
        """None if the two take turns too often to tell."""
        ours, theirs = ({shape.element for shape in part.shapes} for part in (front, back))
        if ours > theirs:  # Where one holds the other, the outer part is the rest of it.
            ours -= theirs
        shapes = [s for s in self.drawing.scene.painted if s.element in ours or s.element in theirs]
        layers = [(key, list(run)) for key, run in groupby(shapes, lambda s: s.element in ours)]
        if len(layers) > MAX_TRIES:
            return None
        covers = np.zeros((2, *self.drawing.small.shape[:2]), np.float32)
        is_uppermost = np.zeros(covers.shape[1:], dtype=bool)
        for is_front, run in layers:
            cover = self.drawing.coverage(run)
            cover /= max(cover.max(), 0.25)  # Glass is in front too, though not a mere tint.
            covers[int(is_front)] = np.maximum(covers[int(is_front)], cover)
            is_uppermost[cover > 0.2] = is_front
        # Edges that only touch share a pixel, but cover no more than the whole of it.
        both = covers.sum(axis=0) > 1.2
        if both.sum() < 3:
            return Overlap(0, 0)
        smaller = (covers > 0.2).sum(axis=(1, 2)).min()
        return Overlap(float(both.sum() / smaller), float(is_uppermost[both].mean()))

    def _candidates(self, name: str) -> list[Part]:
        found = []
        for each in self.drawing.scene.named:
            if name in each.names:
                shapes = tuple(shape for shape in each.shapes if shape.element in self._painted)
                shapes = self._without_camouflage(shapes)
                if box := union(shape.box for shape in shapes):
                    found.append(Part(shapes, box))
        return found

    def _without_camouflage(self, shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
        """Leave out what only stretches the box, painted in the colour of whatever is behind."""
        faint = {s: None for s in shapes if self.surfaces.contrast.get(s, 1) < STANDS_OUT}
        rest = tuple(shape for shape in shapes if shape not in faint)
        if not faint or not rest or union(s.box for s in rest) == union(s.box for s in shapes):
            return shapes
        return shapes if self._shows(tuple(faint)) else rest

    def _shows(self, shapes: tuple[Shape, ...]) -> bool:
        """Whether the picture changes without them: so not if covered, clipped or masked away."""
        if any(map(self._is_evident, shapes)):
            return True
        if shapes not in self._shown:
            change = distance(self._everything, self.drawing.without(shapes))
            self._shown[shapes] = bool(change.max() > NOTICED)
        return self._shown[shapes]

    def _is_evident(self, shape: Shape) -> bool:
        """Its border shows in the picture, and nothing could hide it: that saves a sketch."""
        return self.surfaces.contrast.get(shape, 0) > 0.8 and not any(
            shape.reach.share_in(veil.reach) > 0.5 for veil in self._veils
        )

    @cached_property
    def _veils(self) -> list[Shape]:
        """Opaque shapes that the map of surfaces leaves out, such as images."""
        solid = set(self.surfaces.shapes)
        return [s for s in self.drawing.scene.painted if s not in solid and s.paint[3] >= SOLID]

    @cached_property
    def _painted(self) -> set[object]:
        return {shape.element for shape in self.drawing.scene.painted}

    @cached_property
    def _everything(self) -> Pixels:
        return self.drawing.without(())
