"""Settle CSS into plain attributes, so that what measures and what draws read the same values.

resvg knows only simple selectors, and no variables, geometry properties or CSS transforms.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2

from scoring.svg.render.matrix import parse_transform
from scoring.svg.render.values import SVG, Element, Undrawable, colour, tag

Declaration = tuple[str, str, bool]  # Name, value and whether it is important.

MAX_VALUE = 100_000  # Variables that each use the last one twice grow like an entity bomb.
# Properties whose words browsers read in any case, and resvg in lower case only.
KEYWORDS = {"display", "visibility", "transform-box", "transform-origin", "text-anchor"}
KEYWORDS |= {"font-weight", "font-style", "dominant-baseline", "fill-rule", "stroke-linecap"}

_PROPERTY = re.compile(
    r"(?:fill|stroke|stop|flood|font|text|marker|clip|mask|color|transform)(?:-[a-z]+)*"
    r"|opacity|display|visibility|overflow|filter|lighting-color|paint-order|vector-effect"
    r"|(?:letter|word)-spacing|(?:dominant|alignment)-baseline|baseline-shift|writing-mode"
    r"|direction|(?:shape|image)-rendering|background(?:-color)?|mix-blend-mode|isolation"
    r"|translate|rotate|scale"
)
_GEOMETRY = {
    "circle": {"cx", "cy", "r"},
    "ellipse": {"cx", "cy", "rx", "ry"},
    "rect": {"x", "y", "width", "height", "rx", "ry"},
    "image": {"x", "y", "width", "height"},
    "path": {"d"},
}
_VARIABLE = re.compile(r"var\(\s*+(--[\w-]++)\s*+(?:,((?:[^()]|\([^()]*+\))*+))?\)")
_FONT = re.compile(r"(.*?)(?<!\S)([\d.]++(?:px|pt|r?em|%))(?:\s*+/\s*+\S++)?\s++(.+)", re.DOTALL)
_PATH = re.compile(r"""path\(\s*+["']([^"']*+)""")
_BARE_ANGLE = re.compile(r"(?:rotate|skew[xy]?)\(\s*+-?[\d.]*[1-9][\d.]*+\s*+[,)\s]", re.IGNORECASE)
_SCREEN = re.compile(r"(?:only )?(?:all|screen)|.*prefers-color-scheme: ?light.*|.*min-width.*")


def apply_styles(root: Element) -> None:
    """Run the cascade. Only variables stay in `style`, until `resolve_variables`."""
    matched = _match_sheets(root)
    for element in root.iter("*"):
        inline = element.attrib.pop("style", "")
        if not inline and element not in matched:
            continue
        declared = [*matched.get(element, ()), *_inline(inline)]
        variables, moves = [], {}
        for name, value, _ in sorted(declared, key=lambda declaration: declaration[2]):
            if name.startswith("--"):
                variables.append(f"{name}:{value}")
            elif name in ("translate", "rotate", "scale"):
                moves[name] = "" if value == "none" else f"{name}({value})"
            else:
                _set(element, name, value)
        if moves:
            first = [moves.get(name, "") for name in ("translate", "rotate", "scale")]
            element.set("transform", " ".join([*first, element.get("transform", "")]))
        if variables:
            element.set("style", ";".join(variables))


def resolve_variables(element: Element, inherited: dict[str, str]) -> None:
    """Replace each `var()`. Variables pass through `<use>`, so its copies must be in place."""
    own = {name: value for name, value, _ in _inline(element.attrib.pop("style", ""))}
    variables = inherited | own if own else inherited
    for name in own:
        variables[name] = _substitute(own[name], variables)
    for attribute, value in element.items():
        if "var(" in value:
            del element.attrib[attribute]
            _set(element, str(attribute), _substitute(str(value), variables))
    for child in element:
        resolve_variables(child, variables)


def add_style(element: Element, declarations: str) -> None:
    """resvg stops reading a `style` at an empty declaration, so there must be none."""
    element.set("style", f"{element.get('style', '')};{declarations}".strip(";"))


def _substitute(value: str, variables: dict[str, str]) -> str:
    for _ in range(8):  # Variables may name each other in a circle.
        value, changes = _VARIABLE.subn(lambda m: variables.get(m[1], m[2] or "").strip(), value)
        if len(value) > MAX_VALUE:
            raise Undrawable(f"a CSS variable grows past {MAX_VALUE:,} characters")
        if not changes:
            return value
    return ""


def _set(element: Element, name: str, value: str) -> None:
    if name in _GEOMETRY.get(tag(element), ()):
        path = _PATH.match(value)
        element.set(name, path[1] if path else value)
    elif not value or not _PROPERTY.fullmatch(name):
        return
    elif "var(" in value:
        element.set(name, value)
    elif name == "font":
        _set_font(element, value)
    elif name == "marker":
        element.attrib.update({f"marker-{place}": value for place in ("start", "mid", "end")})
    elif name == "background":
        element.set("background-color", value)
    elif _is_valid(name, value):
        element.set(name, value)


def _is_valid(name: str, value: str) -> bool:
    """A declaration that is not valid leaves the attribute beneath it in force."""
    if name == "transform":
        return parse_transform(value) is not None and not _BARE_ANGLE.search(value)
    return name not in ("fill", "stroke") or is_paint(value)


def is_paint(value: str) -> bool:
    keywords = ("none", "url(", "currentcolor", "inherit", "context-")
    return value.strip().lower().startswith(keywords) or colour(value) is not None


def _set_font(element: Element, shorthand: str) -> None:
    if (font := _FONT.fullmatch(shorthand)) is None:
        return
    words = font[1].split()
    weights = [word for word in words if word.isdigit() or word.startswith("bold")]
    element.set("font-style", "italic" if {"italic", "oblique"} & set(words) else "normal")
    element.set("font-weight", weights[0] if weights else "normal")
    element.set("font-size", font[2])
    element.set("font-family", font[3])


def _match_sheets(root: Element) -> dict[Element, list[Declaration]]:
    """Each element's declarations from `<style>`, weakest first. The sheets are emptied."""
    matcher = cssselect2.Matcher()
    for sheet in root.iter(f"{SVG}style"):
        for rule in _rules(tinycss2.parse_stylesheet(sheet.text or "", True, True)):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:
                continue
            declarations = _declarations(rule.content)
            for selector in selectors:
                matcher.add_selector(selector, declarations)
        sheet.text = None
    if not matcher.order:
        return {}
    return {
        each.etree_element: [
            declaration
            for _, _, pseudo_element, declarations in matcher.match(each)
            if not pseudo_element
            for declaration in declarations
        ]
        for each in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
    }


def _rules(nodes: list[Any]) -> Iterator[Any]:
    """The rules that hold on a light screen. Imports are never followed."""
    for node in nodes:
        if node.type == "qualified-rule":
            yield node
        elif node.type == "at-rule" and node.content:
            query = tinycss2.serialize(node.prelude).strip().lower()
            keyword = node.lower_at_keyword
            if keyword == "layer" or (keyword == "media" and _SCREEN.fullmatch(query[:200])):
                yield from _rules(tinycss2.parse_rule_list(node.content, True, True))


@lru_cache(maxsize=512)
def _inline(style: str) -> list[Declaration]:
    return _declarations(style)


def _declarations(block: Any) -> list[Declaration]:
    return [
        (
            each.name if each.name.startswith("--") else each.lower_name,
            tinycss2.serialize([part for part in each.value if part.type != "comment"]).strip(),
            each.important,
        )
        for each in tinycss2.parse_blocks_contents(block, True, True)
        if each.type == "declaration"
    ]
