"""What the source holds, drawn or not."""

from collections import Counter

from scoring.svg.render.values import SVG, Element

_KINDS = {
    "groups": ("g",),
    "paths": ("path",),
    "rects": ("rect",),
    "circles": ("circle",),
    "ellipses": ("ellipse",),
    "lines": ("line", "polyline"),
    "polygons": ("polygon",),
    "texts": ("text",),
    "images": ("image",),
    "uses": ("use",),
    "gradients": ("linearGradient", "radialGradient"),
    "patterns": ("pattern",),
    "filters": ("filter",),
    "clip_paths": ("clipPath",),
    "masks": ("mask",),
    "animations": ("animate", "animateTransform", "animateMotion", "set"),
}


def counts(root: Element | None) -> dict[str, int | bool | None]:
    """Without a tree, the same keys with None."""
    if root is None:
        return dict.fromkeys(("nodes", *_KINDS, "has_title", "has_description"))
    tags = Counter(element.tag for element in root.iter("*"))
    return {
        "nodes": tags.total(),
        **{kind: sum(tags[SVG + name] for name in names) for kind, names in _KINDS.items()},
        "has_title": bool(root.findtext(f"{SVG}title", "").strip()),
        "has_description": bool(root.findtext(f"{SVG}desc", "").strip()),
    }
