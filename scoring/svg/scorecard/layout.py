"""The lines on where things are: completeness, proportion and occlusion."""

import math

from scoring.names import counted
from scoring.svg.measure.box import Box
from scoring.svg.measure.parts import Part, Parts
from scoring.svg.measure.pixels import Content
from scoring.svg.scorecard.asked import Anchor, Asked, AskedPart
from scoring.svg.scorecard.card import Line, Status
from scoring.svg.scorecard.wording import listed, spaced

MIN_IOU = 0.5
MIN_ON_CANVAS = 0.5
MAX_CUT_OFF = 0.25
REGION_SLACK = 0.02  # Of the canvas, so that a centre on the line between two regions is in both.
MIN_OVERLAP = 0.002
MIN_ON_TOP = 0.75

_REGIONS = (
    ("top-left", "top", "top-right"),
    ("left", "center", "right"),
    ("bottom-left", "bottom", "bottom-right"),
)


def completeness(asked: Asked, parts: Parts, content: Content, cut_off: float) -> Line:
    if not (names := asked.names):
        if content.is_blank:
            return Line.judged(False, 0, "The picture is blank.")
        if cut_off > MAX_CUT_OFF:
            why = f"On average, {cut_off:.0%} of each shape is cut off by the viewBox."
            return Line.judged(False, 1 - cut_off, why)
        return Line.unknown("The case names no parts to look for.")
    canvas = parts.drawing.scene.canvas
    faults: dict[str, list[str]] = {}
    for name in names:
        if (part := parts.best(name)) is None:
            fault = "Hidden, empty or off the canvas" if parts.is_named(name) else "Missing"
            faults.setdefault(fault, []).append(name)
        elif part.box.area and part.box.share_in(canvas) < MIN_ON_CANVAS:
            faults.setdefault("Mostly cut off by the viewBox", []).append(name)
    whole = len(names) - sum(map(len, faults.values()))
    why = " ".join(f"{fault}: {listed(which)}." for fault, which in faults.items())
    return Line.judged(not faults, whole / len(names), why or f"Drawn as asked: {listed(names)}.")


def has_viewbox(asked: Box, found: tuple[float, ...] | None) -> Line:
    if found is None:
        return Line.judged(False, 0, f"There is no viewBox; {spaced(asked)} was asked for.")
    if all(math.isclose(a, b, abs_tol=1e-6) for a, b in zip(asked, found, strict=True)):
        return Line.judged(True, 1, "The viewBox is as asked.")
    return Line.judged(False, 0, f"The viewBox is {spaced(found)}; {spaced(asked)} was asked for.")


def in_region(anchor: Anchor, parts: Parts) -> Line:
    """Regions are the thirds of the canvas, and a part is where its box's centre is."""
    if (part := parts.whole(anchor.part)) is None:
        return missing(anchor.part)
    canvas, (x, y) = parts.drawing.scene.canvas, part.box.centre
    across, down = (x - canvas.x) / canvas.width, (y - canvas.y) / canvas.height
    slack = (-REGION_SLACK, REGION_SLACK)
    if any(_region(across + dx, down + dy) == anchor.region for dx in slack for dy in slack):
        return Line.judged(True, 1, f"{anchor.part} is in the {anchor.region} region.")
    why = f"{anchor.part} is in the {_region(across, down)} region; {anchor.region} was asked for."
    return Line.judged(False, 0, why)


def shaped(asked: AskedPart, found: Part | None) -> list[Line]:
    """One finding for the part's box and one for its aspect, where the case gives them."""
    if found is None:  # Leaving a part out must not beat drawing it badly.
        return [missing(asked.name) for wish in (asked.box, asked.aspect) if wish]
    findings = []
    if asked.box:
        iou = found.box.iou(asked.box)
        why = f"{asked.name} fits its box with an IoU of {iou:.2f}"
        why += "." if iou >= MIN_IOU else f", under {MIN_IOU}."
        findings.append(Line.judged(iou >= MIN_IOU, iou, why))
    if asked.aspect:
        (low, high), (_, _, width, height) = asked.aspect, found.box
        aspect = round(width / height, 6) if height else math.inf
        why = f"{asked.name} is {aspect:.2f} times as wide as it is tall"
        why = why if height else f"{asked.name} has no height"
        fits = low <= aspect <= high
        why += "." if fits else f"; {low:g} to {high:g} was asked for."
        findings.append(Line.judged(fits, fits, why))
    return findings


def proportion(findings: list[Line]) -> Line:
    return _all_of(findings, "The case sets no viewBox, box, aspect or region.")


def occlusion(asked: Asked, parts: Parts) -> Line:
    findings = [_in_front(front, back, parts) for front, back in asked.in_front]
    return _all_of(findings, "The case asks for nothing to be in front.")


def _in_front(front: str, back: str, parts: Parts) -> Line:
    upper, lower = parts.whole(front), parts.whole(back)
    if upper is None or lower is None:
        return missing(front if upper is None else back)
    if (overlap := parts.overlap(upper, lower)) is None:
        return Line.unknown(f"{front} and {back} are painted in too many turns to tell.")
    if overlap.share < MIN_OVERLAP:
        return Line.judged(False, 0, f"{front} and {back} do not overlap.")
    if overlap.on_top >= MIN_ON_TOP:
        return Line.judged(True, overlap.on_top, f"{front} is painted over {back}.")
    where = f" in {1 - overlap.on_top:.0%} of their overlap" if overlap.on_top else ""
    return Line.judged(False, overlap.on_top, f"{front} is behind {back}{where}, not in front.")


def _all_of(findings: list[Line], if_none: str) -> Line:
    """Passes if every finding does. Its value is their mean."""
    failed = [each for each in findings if each.status is Status.FAIL]
    unknown = [each for each in findings if each.status is Status.NOT_MEASURED]
    if not findings or (unknown and not failed):
        return unknown[0] if unknown else Line.unknown(if_none)
    values = [each.value for each in findings if each.value is not None]
    sentences = list(dict.fromkeys(each.why for each in failed or findings))
    if (more := len(sentences) - 3) > 0:
        sentences[3:] = [f"Likewise for {counted(more, 'more check')}."]
    return Line.judged(not failed, sum(values) / len(values), " ".join(sentences))


def missing(name: str) -> Line:
    return Line.judged(False, 0, f"{name} is missing or can't be seen.")


def _region(across: float, down: float) -> str:
    row, column = (min(2, max(0, math.floor(3 * share))) for share in (down, across))
    return _REGIONS[row][column]
