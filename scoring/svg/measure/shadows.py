"""Where a subject's shadow falls."""

from collections import defaultdict
from typing import NamedTuple

from scoring.svg.measure.box import Box, union
from scoring.svg.measure.scene import Shape
from scoring.svg.measure.shading import LUMA
from scoring.svg.measure.surfaces import SOLID
from scoring.svg.render.values import tag


class Cast(NamedTuple):
    offset: complex  # From the subject to its shadow, in the subject's widths and heights.
    is_on_ground: bool  # Then it lies at the foot wherever the light is: only x tells anything.


def dropped_shadow(subject: list[Shape]) -> complex:
    """The way that the subject's filters throw shadows. Its length is 1 if they all do alike."""
    drops = [(shape.effect.drop, shape.reach.area) for shape in subject if shape.effect.drop]
    total = sum(area for _, area in drops)
    if total < 0.2 * sum(shape.reach.area for shape in subject) or not total:
        return 0j
    return sum(drop / abs(drop) * area for drop, area in drops) / total


def cast_shadow(painted: list[Shape], subject: list[Shape]) -> Cast | None:
    """The dark, soft shape that best fits the subject, if only one does."""
    body = union(shape.box for shape in subject)
    if body is None or not body.area:
        return None
    largest = max(subject, key=lambda shape: shape.box.area)
    main = painted.index(largest)
    near = body.grown(0.1 * max(body.width, body.height))
    shadows: dict[object, list[Box]] = defaultdict(list)
    for place, shape in enumerate(painted):
        is_on_subject = place > main and shape.box.share_in(body) > 0.8
        if _is_shadow(shape) and not is_on_subject:
            shadows[_silhouette(shape)].append(shape.box)
    boxes = [box for each in shadows.values() if (box := union(each)) and box.share_in(near) > 0.25]
    fits = sorted(((_fit(box, body), box) for box in boxes), reverse=True)
    if not fits or fits[0][0] < 0.3:
        return None
    best = _cast(fits[0][1], body, largest.box)
    rivals = [_cast(box, body, largest.box) for fit, box in fits[1:] if fit > 0.85 * fits[0][0]]
    return None if any(rival.offset.real * best.offset.real < 0 for rival in rivals) else best


def _is_shadow(shape: Shape) -> bool:
    if not shape.fill[3] or shape.effect.drop or tag(shape.element) == "text":
        return False
    brightness = sum(weight * channel for weight, channel in zip(LUMA, shape.fill, strict=False))
    if any("shadow" in name.lower() for name in shape.names):
        return brightness < 0.9
    return brightness < 0.45 and (shape.fill[3] < SOLID or shape.effect.blurred)


def _silhouette(shape: Shape) -> object:
    """Shapes in a group that is both moved and faded make one shadow between them."""
    groups = shape.element.iterancestors()
    return next((g for g in groups if g.get("transform") and g.get("opacity")), shape.element)


def _fit(shadow: Box, body: Box) -> float:
    """From 0 to 1: as wide as the subject, and either at its foot or a shifted copy of it."""
    width = min(shadow.width, body.width) / max(shadow.width, body.width)
    aside = abs(shadow.centre[0] - body.centre[0]) / body.width
    is_at_foot = shadow.y - 0.15 * body.height < body.bottom < shadow.bottom + 0.15 * body.height
    is_lying = shadow.width > 1.5 * shadow.height and shadow.height < 0.6 * body.height
    return (
        width * max(0, 1 - aside / 2) if (is_at_foot and is_lying) or _is_copy(shadow, body) else 0
    )


def _is_copy(shadow: Box, body: Box) -> bool:
    return 0.9 < shadow.height / body.height < 1.12 and 0.9 < shadow.width / body.width < 1.12


def _cast(shadow: Box, body: Box, trunk: Box) -> Cast:
    (x, y), (body_x, body_y) = shadow.centre, body.centre
    offset = complex((x - body_x) / body.width, (y - body_y) / body.height)
    if _is_copy(shadow, body):
        return Cast(offset, is_on_ground=False)
    # A tail or a balloon moves the box's middle, so the shadow must lie beside the trunk's too.
    aside = sorted([0, offset.real, (x - trunk.centre[0]) / body.width])[1]
    return Cast(aside, is_on_ground=True)
