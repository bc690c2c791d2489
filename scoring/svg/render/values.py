"""The small values in attributes: tags, numbers, lengths, colours and references."""

import math
import re
from functools import lru_cache

from lxml import etree
from tinycss2.color4 import Color, parse_color

from scoring.svg.reply import SVG_NAMESPACE

Element = etree._Element
Rgba = tuple[float, float, float, float]

SVG = f"{{{SVG_NAMESPACE}}}"
FONT_SIZE = 16.0
NUMBER = r"[+-]?+(?:[0-9]*+\.[0-9]++|[0-9]++\.?+)(?:[eE][+-]?[0-9]++)?+"

_NUMBER = re.compile(NUMBER)
_QUANTITY = re.compile(rf"\s*+({NUMBER})([a-zA-Z%]*+)\s*+")
_REFERENCE = re.compile(r"""\s*+url\(\s*+["']?#([^"')\s]++)""")
_HEX = re.compile(r"#[0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_PIXELS["rem"] = FONT_SIZE
_EMS = {"em": 1, "ex": 0.5, "ch": 0.5}
_XYZ_TO_RGB = ((3.2410, -1.5374, -0.4986), (-0.9692, 1.8760, 0.0416), (0.0556, -0.2040, 1.0570))


class Undrawable(Exception):
    """A well-formed drawing that can't be drawn. Its text completes "It can't be drawn: …"."""


def tag(element: Element) -> str:
    return element.tag.removeprefix(SVG)


def ids(root: Element) -> dict[str, Element]:
    """Elements by id. Of two with one id, browsers take the first."""
    return {name: each for each in reversed(list(root.iter("*"))) if (name := each.get("id"))}


def reference(value: str | None) -> str:
    """The id in `url(#id)`, or nothing."""
    found = _REFERENCE.match(value or "")
    return found[1] if found else ""


def numbers(text: str | None) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text or "")]


@lru_cache(maxsize=4096)
def quantity(text: str | None) -> tuple[float, str] | None:
    """A finite number and its unit."""
    found = _QUANTITY.fullmatch(text or "")
    if found is None or not math.isfinite(number := float(found[1])):
        return None
    return number, found[2].lower()


def length(text: str | None, whole: float = 0, em: float = FONT_SIZE) -> float | None:
    """A length in user units, where 100% is `whole`; None if it is absent or not valid."""
    if text is None or (found := quantity(text)) is None:
        return None
    number, unit = found
    if unit in _PIXELS:
        return number * _PIXELS[unit]
    if unit == "%":
        return number * whole / 100
    return number * em * _EMS[unit] if unit in _EMS else None


def opacity(text: str | None) -> float:
    share = length(text, whole=1)
    return 1.0 if share is None else min(1.0, max(0.0, share))


@lru_cache(maxsize=4096)
def colour(text: str) -> Rgba | None:
    """A CSS colour as red, green, blue and alpha from 0 to 1."""
    if _HEX.fullmatch(text):  # Most are, and this is many times as fast.
        red, green, blue, alpha = (byte / 255 for byte in bytes.fromhex(f"{text[1:]}ff"[:8]))
        return red, green, blue, alpha
    try:
        parsed = parse_color(text)
        if not isinstance(parsed, Color):
            return None
        if parsed.space in ("oklab", "oklch"):
            xyz = parsed.to("xyz-d65").coordinates
            rgb = [
                _encode(sum(m * v for m, v in zip(row, xyz, strict=True))) for row in _XYZ_TO_RGB
            ]
        else:
            rgb = parsed.to("srgb").coordinates
    except (NotImplementedError, ValueError, IndexError, ArithmeticError):
        return None
    red, green, blue = (min(1.0, max(0.0, channel)) for channel in rgb)
    return red, green, blue, parsed.alpha


@lru_cache(maxsize=4096)
def spell(rgba: Rgba) -> str:
    return "#" + "".join(f"{round(channel * 255):02x}" for channel in rgba)


def _encode(linear: float) -> float:
    return 12.92 * linear if linear <= 0.0031308 else 1.055 * linear ** (1 / 2.4) - 0.055
