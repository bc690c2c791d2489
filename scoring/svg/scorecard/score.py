"""Score one reply, in this process and with no caps. `batch` is the safe way in."""

from statistics import fmean
from typing import Any

from scoring.names import counted
from scoring.svg.measure.box import Box
from scoring.svg.measure.drawing import Drawing, Renderer
from scoring.svg.measure.light import find_light
from scoring.svg.measure.parts import Part, Parts
from scoring.svg.measure.pixels import MISDRAWN, content, misdrawn_share, pixel_difference, ssim
from scoring.svg.measure.reference import reference_picture
from scoring.svg.measure.surfaces import find_surfaces
from scoring.svg.render.draw import has_cairo, pixels
from scoring.svg.render.values import Undrawable
from scoring.svg.reply import Reading, read_reply, viewbox
from scoring.svg.scorecard import layout, looks
from scoring.svg.scorecard.asked import Asked, AskedPart
from scoring.svg.scorecard.card import ExpectedPart, Line, Metric, Rect, Scorecard
from scoring.svg.scorecard.undrawn import source_metrics, undrawn


def score(
    reply: str, expect: dict[str, Any], *, portability: bool = False, renderer: Renderer = "resvg"
) -> tuple[Scorecard, bytes | None]:
    """The scorecard, and the picture as a PNG if there is one."""
    reading, asked = read_reply(reply), Asked.from_expect(expect)
    if reading.root is None:
        return undrawn(reply, reading, asked), None
    try:
        drawing = Drawing(reading.root, renderer)
        return _card(reply, reading, drawing, asked, portability), drawing.picture_png
    except Undrawable as error:
        return undrawn(reply, reading, asked, str(error)), None


def _card(
    reply: str, reading: Reading, drawing: Drawing, asked: Asked, portability: bool
) -> Scorecard:
    seen, surfaces = content(drawing.small), find_surfaces(drawing)
    scene, parts = drawing.scene, Parts(drawing, surfaces)
    found = [(part, parts.best(part.name, part.box)) for part in asked.parts]
    expected = tuple(_expected(*each) for each in found)
    subject = parts.whole(asked.subject or "subject")
    light = find_light(drawing, surfaces, subject)
    # Ground and sky are meant to run past the edge, so only smaller shapes count as cut off.
    things = [shape.reach for shape in surfaces.visible if not scene.is_backdrop(shape)]
    cut_off = fmean([1 - box.share_in(scene.canvas) for box in things] or [0])

    framing = (
        layout.has_viewbox(asked.viewbox, viewbox(drawing.original)) if asked.viewbox else None
    )
    region = layout.in_region(asked.anchor, parts) if asked.anchor else None
    shapes = [finding for each in found for finding in layout.shaped(*each)]
    lines = {
        "parseability": _parseability(reading, drawing),
        "completeness": layout.completeness(asked, parts, seen, cut_off),
        "proportion": layout.proportion([*shapes, *filter(None, (region, framing))]),
        "occlusion": layout.occlusion(asked, parts),
        "lighting": looks.lighting(light, asked.light),
        "detail": looks.detail(seen),
        "readability": looks.readability(seen, surfaces.visible),
    }
    if asked.light and asked.subject and subject is None:
        lines["lighting"] = layout.missing(asked.subject)

    difference = _cairo_difference(drawing) if portability and has_cairo() else None
    checks = {
        "parseable": True,
        "viewbox_present": reading.has_viewbox,
        "occlusion_correct": lines["occlusion"].passed,
        "renderable": True,
        "viewbox_correct": framing.passed if framing else None,
        "parts_present": all(map(parts.best, asked.names)) if asked.names else None,
        "region_correct": region.passed if region else None,
        "light_correct": lines["lighting"].passed if asked.light else None,
        "portable": None if difference is None else difference <= MISDRAWN,
    }
    metrics = source_metrics(reply, reading)
    measured: dict[str, Metric] = {
        "part_score": sum((p.weight * f.box.iou(p.box) for p, f in found if f and p.box), 0.0),
        "edge_density": seen.edge_density,
        "components": seen.components,
        "regions": seen.regions,
        "ink": seen.ink,
        "blank": seen.is_blank,
        "single_blob": seen.is_single_blob,
        "cut_off": max(0.0, cut_off),
        "visible_shapes": len(surfaces.visible),
        "shapes_off_canvas": sum(s.is_painted for s in scene.shapes) - len(scene.painted),
        "structure_per_byte": len(surfaces.visible) / len(reading.source.encode()),
        "use_cycles": drawing.prepared.use_cycles,
        "light": light.side,
        "portability_difference": difference,
        **_likeness(drawing, asked.reference),
    }
    metrics |= {key: _tidy(v) if isinstance(v, float) else v for key, v in measured.items()}
    boxes = {name: _rect(box) for name, box in scene.boxes().items()}
    return Scorecard(checks, lines, boxes, metrics, drawing.canvas.viewbox, expected)


def _parseability(reading: Reading, drawing: Drawing) -> Line:
    notes = ["The SVG is well-formed."]
    if not reading.has_viewbox:
        notes.append("It has no usable viewBox.")
    if not reading.has_xmlns:
        notes.append("It has no xmlns, which was supplied.")
    if cycles := drawing.prepared.use_cycles:
        notes.append(f"Left out: {counted(cycles, '<use> cycle')}.")
    return Line.judged(True, 1, " ".join(notes))


def _expected(asked: AskedPart, found: Part | None) -> ExpectedPart:
    iou = None if asked.box is None else _tidy(found.box.iou(asked.box) if found else 0)
    return ExpectedPart(asked.name, asked.box, _rect(found.box) if found else None, iou)


def _likeness(drawing: Drawing, reference: str | None) -> dict[str, Metric]:
    if not reference:
        return {}
    picture = drawing.picture
    if (other := reference_picture(reference, picture.size, drawing.renderer)) is None:
        return {}
    return {"ssim": ssim(picture, other), "pixel_difference": pixel_difference(picture, other)}


def _cairo_difference(drawing: Drawing) -> float:
    """The share of the picture that the two renderers draw differently; all, if one can't."""
    try:
        other = drawing.png("cairosvg" if drawing.renderer == "resvg" else "resvg")
    except Undrawable:
        return 1.0
    return misdrawn_share(drawing.picture, pixels(other).convert("RGB"))


def _rect(box: Box) -> Rect:
    return _tidy(box.x), _tidy(box.y), _tidy(box.width), _tidy(box.height)


def _tidy(number: float) -> float:
    """Without the last digits, which differ between machines, and never -0.0 or infinite."""
    return round(float(min(number, 1e300)), 6) + 0.0
