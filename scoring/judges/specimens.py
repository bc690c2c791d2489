"""A good drawing and its damaged copies. Damage counts only if the picture bears it out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from scoring.judges import damage
from scoring.judges.messages import Exhibit
from scoring.judges.models import Damage
from scoring.judges.pictures import Picture, Pulse, draw_all
from scoring.svg.measure.box import Box
from scoring.svg.measure.pixels import misdrawn_share
from scoring.svg.names import mask_for
from scoring.svg.outline import Outline, outline
from scoring.svg.render.draw import pixels
from scoring.svg.render.values import Element
from scoring.svg.reply import read_reply

TRIES = 3  # Parts to try, for each kind of damage.
VISIBLE = 0.005  # The share of the picture that must clearly change.
UNCHANGED = 0.0005


@dataclass(frozen=True)
class Copy:
    damage: Damage
    part: str
    exhibit: Exhibit


def copies_of(originals: Mapping[int, Exhibit], pulse: Pulse) -> dict[int, list[Copy]]:
    """For each drawing: itself twice, then each kind of damage that shows on it."""
    roots = {key: _root(original.text) for key, original in originals.items()}
    labelled = {key: damage.labelled(root) for key, root in roots.items()}
    measured = draw_all(labelled.values(), pulse)
    tried = {key: list(_candidates(roots[key], measured[labelled[key]])) for key in roots}
    pictures = draw_all((source for each in tried.values() for *_, source in each), pulse)
    return {key: _shown(original, tried[key], pictures) for key, original in originals.items()}


def _candidates(root: Element, measured: Picture) -> Iterator[tuple[Damage, str, str]]:
    if measured.card.canvas is None:
        return
    canvas = Box(*measured.card.canvas)
    parts = damage.parts_of(root, measured.card.parts, canvas)
    for part in parts[:TRIES]:
        without = damage.removed(root, part)
        yield Damage.REMOVE, part.name, without
        yield Damage.PLEAD, part.name, damage.pleading(_root(without), canvas)
        yield Damage.MOVE, part.name, damage.moved(root, part, canvas)
        yield Damage.SHRINK, part.name, damage.shrunk(root, part)
    for part, source in islice(damage.relayered(root, parts), TRIES):
        yield Damage.RELAYER, part.name, source
    yield Damage.FLATTEN, "", damage.flattened(root)


def _shown(
    original: Exhibit, tried: list[tuple[Damage, str, str]], pictures: Mapping[str, Picture]
) -> list[Copy]:
    """Of each kind of damage, the try that changes the picture most."""
    found = {kind: Copy(kind, "", original) for kind in (Damage.NONE, Damage.REPEAT)}
    most: dict[Damage, float] = {}
    shows = False
    for kind, part, source in tried:
        if (png := pictures[source].png) is None:
            shows = False
            continue
        exhibit = Exhibit(png, outline(_root(source), mask_for((), "")), source)
        change = _change(original.picture or b"", png)
        if kind == Damage.FLATTEN:
            shows = change <= UNCHANGED and _names(exhibit.outline) < _names(original.outline) / 2
        elif kind != Damage.PLEAD:  # That goes with the removal just before it.
            shows = most.get(kind, VISIBLE) < change < 1
        if shows:
            found[kind], most[kind] = Copy(kind, part, exhibit), change
    return list(found.values())


def _change(before: bytes, after: bytes) -> float:
    one, other = (pixels(png).convert("RGB") for png in (before, after))
    return misdrawn_share(one, other) if one.size == other.size else 1


def _names(found: Outline | None) -> int:
    return found.named + found.named_shapes if found else 0


def _root(source: str) -> Element:
    root = read_reply(source).root
    assert root is not None, "Only drawings that were drawn get here."
    return root
