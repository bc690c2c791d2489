"""Turn a parsed drawing into a plain tree that resvg draws as a browser draws the original."""

import math
from copy import deepcopy
from dataclasses import dataclass
from functools import cache

from lxml import etree

from scoring.svg.render.canvas import canvas_of
from scoring.svg.render.css import KEYWORDS, add_style, apply_styles, is_paint, resolve_variables
from scoring.svg.render.draw import pixels, resvg_png
from scoring.svg.render.fonts import generic_family
from scoring.svg.render.matrix import parse_transform
from scoring.svg.render.seal import seal
from scoring.svg.render.uses import COPY_OF, expand_uses
from scoring.svg.render.values import SVG, Element, Undrawable, colour, ids, length, numbers, spell

_COLOURS = ("fill", "stroke", "stop-color", "flood-color", "lighting-color", "color")
_MAX_OCTAVES = 9  # Later ones change no 8-bit pixel, but each takes as long as the first.
_SHIFTED = """<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32">
  <filter id="f" filterUnits="userSpaceOnUse" x="0" y="0" width="32" height="32">
    <feFlood flood-color="#f00"/>
    <feDisplacementMap in="SourceGraphic" scale="4" xChannelSelector="R" yChannelSelector="R"/>
  </filter><rect x="16" width="16" height="32" filter="url(#f)"/></svg>"""


@dataclass(frozen=True)
class Prepared:
    root: Element
    background: str  # An opaque colour: the root's CSS background over white.
    use_cycles: int


def prepare(original: Element) -> Prepared:
    root = deepcopy(original)
    seal(root)
    apply_styles(root)
    cycles = expand_uses(root)
    if root.xpath("boolean(//@style | //@*[contains(., 'var(')])"):
        resolve_variables(root, {})
    by_id = ids(root)
    for element in root.iter("*"):
        _plain_values(element, by_id)
    _correct_filters(root)
    root.attrib.pop("transform", "")
    *rgb, alpha = colour(root.attrib.pop("background-color", "")) or (1, 1, 1, 1)
    red, green, blue = (channel * alpha + 1 - alpha for channel in rgb)
    return Prepared(root, spell((red, green, blue, 1)), cycles)


def _plain_values(element: Element, by_id: dict[str, Element]) -> None:
    for name, value in element.items():
        assert isinstance(value, str)
        if name in _COLOURS:
            if not is_paint(value):
                del element.attrib[name]
            elif rgba := colour(value):
                element.set(name, spell(rgba))
            elif "url(" not in value:
                element.set(name, value.strip().lower().replace("currentcolor", "currentColor"))
        elif name == "font-family" and value != "inherit":
            element.set(name, generic_family(value))
        elif name == "transform" and "%" not in value:  # Percentages need the shape's box.
            element.set(name, str(parse_transform(value) or ""))
        elif name in ("mix-blend-mode", "isolation"):  # resvg reads these from CSS alone.
            add_style(element, f"{name}:{value.partition(';')[0]}")
        elif name in KEYWORDS:
            element.set(name, value.strip().lower())
        elif name == "id" and by_id.get(value) is not element:
            # Of two with one id, resvg would refer to the last.
            element.set(COPY_OF, element.attrib.pop(name, ""))


def _correct_filters(root: Element) -> None:
    for growth in root.iter(f"{SVG}feMorphology"):  # Its time grows with the radius squared.
        if max(numbers(growth.get("radius")), default=0) > max(canvas_of(root).viewbox[2:]) / 4:
            raise Undrawable("an feMorphology's radius is over a quarter of the canvas")
    for noise in root.iter(f"{SVG}feTurbulence"):
        if (length(noise.get("numOctaves")) or 0) > _MAX_OCTAVES:
            noise.set("numOctaves", str(_MAX_OCTAVES))
    for shift in root.iter(f"{SVG}feDisplacementMap"):
        if _squares_displacement():
            shift.set("scale", repr(math.sqrt(abs(length(shift.get("scale")) or 0))))


@cache
def _squares_displacement() -> bool:
    """resvg applies `scale` twice. Ask this build, so that a mended one is left alone."""
    row = pixels(resvg_png(etree.fromstring(_SHIFTED))).getchannel("A")
    return row.getpixel((10, 0)) == 255  # The edge at 16 should move to 14, not to 8.
