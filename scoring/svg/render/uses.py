"""Replace each `<use>` with a copy of what it names, so that every drawn shape is an element."""

from copy import deepcopy

from scoring.svg.render.values import SVG, Element, Undrawable, ids, tag

MAX_ELEMENTS = 100_000
MAX_DEPTH = 256
MAX_CHARACTERS = 30_000_000

GROUPS = frozenset(("g", "a", "svg", "switch", "use"))
# A copy's id moves to this attribute: it still names a part, but nothing can refer to it.
COPY_OF = "data-copy-of"

_TOO_MUCH = (
    f"its <use> elements expand past {MAX_ELEMENTS:,} elements, "
    f"{MAX_CHARACTERS:,} characters or {MAX_DEPTH} levels"
)


def expand_uses(root: Element) -> int:
    """Each gains the copy as its child, for `Scene` to place. Returns the cycles cut."""
    if root.find(f".//{SVG}use") is None:
        return 0
    expansion = _Expansion(root)
    expansion.measure(root)  # First, so that a bomb is refused before any of it is built.
    expansion.build(root, deepcopy(root))
    return expansion.cycles


class _Expansion:
    def __init__(self, root: Element) -> None:
        self.by_id = ids(root)
        self.cycles = 0
        self.open: set[Element] = set()
        self.sizes: dict[Element, tuple[int, int, int]] = {}

    def measure(self, element: Element) -> tuple[int, int, int]:
        """Its elements, characters and depth once expanded."""
        if element in self.sizes:
            return self.sizes[element]
        self.open.add(element)
        if len(self.open) > MAX_DEPTH:
            raise Undrawable(_TOO_MUCH)
        count, depth = 1, 0
        characters = sum(map(len, element.values())) + len(element.text or "")
        for inner in self._contents(element):
            inner_count, inner_characters, inner_depth = self.measure(inner)
            count, characters = count + inner_count, characters + inner_characters
            depth = max(depth, inner_depth)
            if count > MAX_ELEMENTS or characters > MAX_CHARACTERS or depth >= MAX_DEPTH:
                raise Undrawable(_TOO_MUCH)
        self.open.remove(element)
        self.sizes[element] = count, characters, depth + 1
        return self.sizes[element]

    def _contents(self, element: Element) -> list[Element]:
        if tag(element) != "use":
            return list(element)
        del element[:]
        target = self.by_id.get(element.get("href", "")[1:])
        if target is not None and any(each in self.open for each in target.iter("*")):
            self.cycles += 1
            del element.attrib["href"]
            return []
        return [] if target is None else [target]

    def build(self, root: Element, pristine: Element) -> None:
        originals = ids(pristine)
        waiting = list(root.iter(f"{SVG}use"))
        while waiting:
            use = waiting.pop()
            target = originals.get(use.get("href", "")[1:])
            # In a clip path, a pattern or the like, no part is drawn: those are left to resvg.
            if target is None or not GROUPS.issuperset(map(tag, use.iterancestors())):
                continue
            copy = deepcopy(target)
            for each in copy.iter("*"):
                if name := each.attrib.pop("id", ""):
                    each.set(COPY_OF, name)
            if tag(copy) in ("symbol", "svg"):
                _open_viewport(copy, use)
            del use.attrib["href"]
            use.append(copy)
            waiting.extend(copy.iter(f"{SVG}use"))


def _open_viewport(copy: Element, use: Element) -> None:
    if tag(copy) == "symbol":
        copy.tag = f"{SVG}svg"
        copy.attrib.pop("display", "")
    for side in ("width", "height"):
        if value := use.get(side):
            copy.set(side, value)
