"""Cut a drawing off from everything outside it. Left alone, resvg opens any path in an href."""

from lxml import etree

from scoring.svg.embedded import decode_data_uri, encode_data_uri
from scoring.svg.render.values import SVG, Element, tag
from scoring.svg.reply import read_reply

MAX_EMBEDDING = 2  # An SVG in a data: URI in an SVG in a data: URI.

_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_MAGIC = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def seal(root: Element, depth: int = 0) -> None:
    """Leave only SVG elements, whose `href` is an id or an image that we encoded ourselves."""
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    foreign = {each.tag for each in root.iter("*") if not each.tag.startswith(SVG)}
    etree.strip_elements(root, f"{SVG}script", *foreign, with_tail=False)
    for element in root.iter("*"):
        names = [name for name in element.attrib if str(name).endswith("href")]
        if not names:
            continue
        target = element.get("href", element.get(_XLINK_HREF, "")).strip()
        for name in names:
            del element.attrib[name]
        if kept := _safe_target(element, target, root, depth):
            element.set("href", kept)
        elif tag(element) == "use":  # With no href, CairoSVG would use the whole drawing.
            element.tag = f"{SVG}defs"


def raster_format(data: bytes) -> str | None:
    return next((name for magic, name in _MAGIC.items() if data.startswith(magic)), None)


def _safe_target(element: Element, target: str, root: Element, depth: int) -> str | None:
    if tag(element) not in ("image", "feImage"):
        return target if target.startswith("#") else None
    if target.startswith("#"):
        # Where resvg finds no such element, it tries "#name" as a file's name.
        is_found = tag(element) == "feImage" and _is_shape(root, target[1:])
        return target if is_found else None
    data, _ = decode_data_uri(target) or (b"", "")
    if (kind := raster_format(data)) is None:
        inner = read_reply(data.decode(errors="replace")).root if depth < MAX_EMBEDDING else None
        if inner is None:
            return None
        seal(inner, depth + 1)
        kind, data = "svg+xml", etree.tostring(inner)
    return encode_data_uri(data, f"image/{kind}")


def _is_shape(root: Element, name: str) -> bool:
    """Whether resvg is sure to find this id: it skips whatever lies in tags it doesn't know."""
    holders = {"svg", "defs", "g"}
    shapes = holders | {"path", "rect", "circle", "ellipse", "line", "polygon", "polyline", "text"}
    return any(
        tag(each) in shapes and {tag(above) for above in each.iterancestors()} <= holders
        for each in root.iterfind(".//*[@id]")
        if each.get("id") == name
    )
