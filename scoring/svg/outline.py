"""The outline of a drawing's groups and names, from which reviewers score editability."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from scoring.svg.names import Mask
from scoring.svg.reply import SVG_NAMESPACE
from scoring.svg.vocabulary import SHAPES

MAX_ROWS = 60
MAX_NAME_LENGTH = 60

_SHAPES = {f"{{{SVG_NAMESPACE}}}{name}" for name in SHAPES}
_GROUPS = {f"{{{SVG_NAMESPACE}}}{name}" for name in ("g", "svg")}
_WRAPPERS = {f"{{{SVG_NAMESPACE}}}{name}" for name in ("a", "switch")}


@dataclass(frozen=True)
class Row:
    """A group, with the shapes at any depth in it, or a named shape."""

    depth: int
    name: str | None
    shapes: int
    is_group: bool = field(default=True, compare=False)


@dataclass(frozen=True)
class Outline:
    """`named` counts the groups that have a name, and `named_shapes` the shapes that do."""

    groups: int
    named: int
    shapes: int
    rows: tuple[Row, ...]
    more: int
    named_shapes: int = 0


def outline(root: etree._Element, mask: Mask) -> Outline:
    """List the groups that draw something and the named shapes, outside definitions."""
    rows: list[Row] = []
    shapes = _add_rows(root, 0, rows)
    groups = [row for row in rows if row.is_group]
    return Outline(
        groups=len(groups),
        named=sum(row.name is not None for row in groups),
        shapes=shapes,
        rows=tuple(_masked(row, mask) for row in _shallowest(rows)),
        more=max(0, len(rows) - MAX_ROWS),
        named_shapes=len(rows) - len(groups),
    )


def _add_rows(parent: etree._Element, depth: int, rows: list[Row]) -> int:
    """Add the rows for what is in `parent`, and return its number of shapes."""
    total = 0
    for child in parent:
        if child.tag in _SHAPES:
            total += 1
            if name := _name(child):
                rows.append(Row(depth, name, 1, is_group=False))
        elif child.tag in _GROUPS:
            place = len(rows)
            if shapes := _add_rows(child, depth + 1, rows):
                rows.insert(place, Row(depth, _name(child), shapes))
                total += shapes
        elif child.tag in _WRAPPERS:
            total += _add_rows(child, depth, rows)
    return total


def _name(element: etree._Element) -> str | None:
    return " ".join(element.get("id", "").split() or element.get("class", "").split()) or None


def _shallowest(rows: list[Row]) -> Iterator[Row]:
    """Leave out the deepest rows first, so that one busy group doesn't hide the others."""
    by_depth = sorted(range(len(rows)), key=lambda index: rows[index].depth)
    return (rows[index] for index in sorted(by_depth[:MAX_ROWS]))


def _masked(row: Row, mask: Mask) -> Row:
    if row.name is None:
        return row
    name = mask(row.name)  # Before shortening, which could leave half a name.
    if len(name) > MAX_NAME_LENGTH:
        name = name[: MAX_NAME_LENGTH - 1] + "…"
    return Row(row.depth, name, row.shapes, row.is_group)
