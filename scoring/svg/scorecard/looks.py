"""The lines on how a drawing looks and reads: lighting, detail and readability."""

import re

from scoring.names import counted
from scoring.svg.measure.light import SIDES, Light, angle
from scoring.svg.measure.pixels import Content
from scoring.svg.measure.scene import Shape
from scoring.svg.scorecard.card import Line
from scoring.svg.scorecard.wording import listed

# The sides are 45° apart. Around one step from the side asked for, either may have been meant.
NEAR, FAR = 34, 56
MIN_REGIONS = 12
MIN_NAMED = 0.5

# What editors and idle authors call things: "path12", "cls-1", "Layer_1", "a".
_VAGUE = re.compile(
    r"(?:svg|g|group|grp|layer|path|rect|rectangle|circle|ellipse|line|polyline|polygon|shape|text"
    r"|use|el|elem|element|item|obj|object|part|thing|stuff|node|id|cls|class|st|style|untitled"
    r"|[a-z]{0,2})(?:[\W_]++[a-z]|[\W\d_]++[a-z]?)?",
    re.IGNORECASE,
)


def lighting(light: Light, asked: str | None) -> Line:
    if light.conflict:
        one, other = light.conflict
        why = f"The {one.source} puts the light at the {one.side}, "
        return Line.judged(False, 0, why + f"but the {other.source} at the {other.side}.")
    if light.side is None:
        return Line.unknown("No shading or shadow shows where the light comes from.")
    cues = listed([cue.source for cue in light.cues])
    seen = f"Lit from the {light.side}, going by the {cues}"
    if asked is None:
        spread = max(angle(cue.towards, light.towards) for cue in light.cues)
        if spread < FAR and (len(light.cues) > 1 or light.shaded_surfaces >= 3):
            agreeing = "which agree" if len(light.cues) > 1 else "alike on several surfaces"
            return Line.judged(True, 1 - spread / 180, f"{seen}, {agreeing}.")
        return Line.unknown(f"Light from the {light.side} is only hinted at, by the {cues}.")
    off = angle(light.towards, SIDES[asked])
    if off <= NEAR:
        way = "as asked" if light.side == asked else f"close to the {asked} that was asked for"
        return Line.judged(True, 1 - off / 180, f"{seen}, {way}.")
    if off > FAR:
        return Line.judged(False, 1 - off / 180, f"{seen}; {asked} was asked for.")
    return Line.unknown(f"{seen}: too near the {asked} to fail, and too far to pass.")


def detail(content: Content) -> Line:
    """Counted in the picture, so that what can't be seen adds nothing."""
    if content.is_blank:
        return Line.judged(False, 0, "The picture is blank.")
    is_enough = content.regions >= MIN_REGIONS
    why = f"The picture has {counted(content.regions, 'distinct region')}"
    why += "." if is_enough else f"; a detailed one has at least {MIN_REGIONS}."
    return Line.judged(is_enough, content.regions, why)


def readability(content: Content, visible: list[Shape]) -> Line:
    """Whether the source says what the visible shapes are. What they look like is for raters."""
    if content.is_blank:
        return Line.judged(False, 0, "The picture is blank.")
    if content.is_single_blob:
        return Line.judged(False, 0, "The picture is a single blob or wash of colour.")
    if not visible:
        return Line.unknown("No solid shape is there to be named.")
    names = [[name for name in shape.names if not _VAGUE.fullmatch(name)] for shape in visible]
    # A name that every shape has, such as a wrapper's, tells none of them apart.
    shared = set(names[0]).intersection(*names)
    own = [[name for name in each if name not in shared] for each in names]
    named = sum(map(bool, own))
    if not named:
        shapes = counted(len(visible), "visible shape")
        return Line.judged(False, 0, f"No id or class with a meaning tells the {shapes} apart.")
    examples = listed(list(dict.fromkeys(name[:40] for each in own for name in each)), most=4)
    why = f"Named parts hold {named} of {counted(len(visible), 'visible shape')}: {examples}."
    is_enough = named / len(visible) >= MIN_NAMED
    return Line.judged(
        is_enough, named / len(visible), why if is_enough else f"{why} Half are needed."
    )
