"""Compose a case's SVG, with the flaws that were chosen for it."""

from dataclasses import replace
from itertools import count
from math import sin

from scoring.probes.chance import Chance
from scoring.probes.drawings.figures import POSES, Figure, Pose, figure
from scoring.probes.drawings.flaws import Flaw
from scoring.probes.drawings.paint import Namer, group, painted, shadow
from scoring.probes.drawings.scenery import Scenery
from scoring.probes.drawings.shapes import bounds
from scoring.probes.layout import Box, direction

GARISH_PALETTES = ["ff00e6 00ff2a", "2aff00 ff00c8", "00fff2 ff0080"]


def picture(case: dict, flaws: frozenset[Flaw], chance: Chance) -> str:
    tags, expect = case["tags"], case["expect"]
    frame = Box(*expect["viewbox"])
    pose = POSES[tags["pose"]]
    if Flaw.WRONG_POSE in flaws:
        pose = Pose(-pose.facing)
    subject, thing = _figures(case, pose, flaws, chance)
    light = _light(expect["light"], flaws)
    name_of = _namer(flaws, keep={subject.name, thing.name})

    _, horizon = bounds(subject.shapes + thing.shapes).at(0, 0.66)
    scenery = Scenery(frame, horizon, chance)
    layers = scenery.rich(light)
    if Flaw.FLAT_DETAIL in flaws:
        layers = {}
    elif Flaw.SPARSE_DETAIL in flaws:
        layers = scenery.bare()
    if light:
        shadows = shadow(subject, light, airborne=pose.airborne)
        layers["shadows"] = shadows + shadow(thing, light, airborne=False)

    lines = [group(name_of(name), layer) for name, layer in layers.items() if layer]
    thing_on_top = (tags["layering"] == "in-front") != (Flaw.WRONG_LAYERING in flaws)
    for each in (subject, thing) if thing_on_top else (thing, subject):
        lines += painted(each, light, name_of)

    size = f'viewBox="0 0 {frame.width} {frame.height}"'
    if Flaw.NO_VIEWBOX in flaws:
        size = f'width="{frame.width}" height="{frame.height}"'
    style = 'stroke-linecap="round" stroke-linejoin="round"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *lines, "</svg>"])


def _figures(case: dict, pose: Pose, flaws: frozenset[Flaw], chance: Chance) -> list[Figure]:
    """The subject and the second object, each in its place."""
    tags, parts = case["tags"], case["expect"]["parts"]
    boxes = {part["name"]: Box(*part["box"]) for part in parts if "box" in part}
    box = boxes[tags["subject"]]
    if Flaw.SQUASHED in flaws:
        box = box._replace(y=box.y + 0.5 * box.height, height=0.5 * box.height)
    subject = figure(tags["subject"], chance).posed(pose).fitted(box)
    thing = figure(tags["object"], chance).fitted(boxes[tags["object"]])

    # The first part listed is the most telling one, such as the head.
    first, *_, last = [part["name"] for part in parts if "box" not in part]
    if Flaw.DETACHED_PART in flaws:
        subject = _detached(subject, last if Flaw.MISSING_PART in flaws else first)
    if Flaw.MISSING_PART in flaws:
        subject = subject.keeping(lambda name, _: name != first)

    figures = [subject, thing]
    if Flaw.WOBBLY in flaws:
        figures = [each.moved(lambda p: _shaken(p, 0.035 * box.height)) for each in figures]
    if Flaw.MISPLACED in flaws:
        shift = _into_another_region(box, Box(*case["expect"]["viewbox"]), tags["region"])
        figures = [each.moved(lambda p: p + shift) for each in figures]
    if flaws & {Flaw.FLAT_DETAIL, Flaw.SPARSE_DETAIL}:
        figures = [each.keeping(lambda _, shape: not shape.is_detail) for each in figures]
    if Flaw.GARISH in flaws:
        figures = [replace(each, palette=chance.pick(GARISH_PALETTES)) for each in figures]
    return figures


def _detached(subject: Figure, part: str) -> Figure:
    box = bounds(subject.shapes)
    outward = complex(*bounds(subject.parts[part]).at(0.5, 0.5)) - complex(*box.at(0.5, 0.5))
    shift = complex(0.2 if outward.real > 0 else -0.2, -0.16) * box.height
    return subject.moved(lambda point: point + shift, only=part)


def _shaken(point: complex, reach: float) -> complex:
    """By position rather than by chance, so that lines which met still meet."""
    return point + reach * complex(sin(point.imag * 0.9 / reach), sin(point.real * 0.7 / reach))


def _into_another_region(box: Box, frame: Box, region: str) -> complex:
    """Up or down, where the second object can follow without leaving the frame."""
    _, y = frame.at(0, 0.5 if direction(region)[1] else 0.72)
    return (y - box.at(0, 0.5)[1]) * 1j


def _light(asked: str, flaws: frozenset[Flaw]) -> complex:
    if Flaw.NO_LIGHT in flaws:
        return 0
    step = complex(*direction(asked))
    return step / abs(step) * (-1 if Flaw.WRONG_LIGHT in flaws else 1)


def _namer(flaws: frozenset[Flaw], *, keep: set[str]) -> Namer:
    if Flaw.NO_NAMES in flaws:
        return lambda _: None
    if Flaw.VAGUE_NAMES in flaws:
        numbers = count(1)
        return lambda name: name if name in keep else f"g{next(numbers)}"
    return lambda name: name
