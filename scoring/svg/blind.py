"""Make the SVG that a reviewer sees: the same picture, with no name, script or outside reference.

The drawing is copied into a new tree, so whatever this module doesn't know of is left behind.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from lxml import etree

from scoring.svg.css import blind_css
from scoring.svg.embedded import decode_data_uri, encode_data_uri, without_metadata
from scoring.svg.names import Mask
from scoring.svg.reply import SVG_NAMESPACE, read_reply
from scoring.svg.vocabulary import ANIMATIONS, ATTRIBUTES, HTML_ATTRIBUTES, MARKUP

SVG_TYPE = "image/svg+xml"
MAX_EMBEDDING = 3  # SVGs within SVGs, as data URIs.

_XLINK = "http://www.w3.org/1999/xlink"
_XML = "http://www.w3.org/XML/1998/namespace"
_DRAWN_NAMESPACES = (
    SVG_NAMESPACE,
    "http://www.w3.org/1999/xhtml",
    "http://www.w3.org/1998/Math/MathML",
)
_SVG_ATTRIBUTES = ATTRIBUTES | {f"{{{_XLINK}}}href", f"{{{_XML}}}space", f"{{{_XML}}}lang"}
_OTHER_ATTRIBUTES = _SVG_ATTRIBUTES | HTML_ATTRIBUTES
_SELECTABLE = re.compile(r"(?:data|aria)-.*|role|name")
_SCRIPTS = ("script", "handler")  # The second is SVG Tiny's.
_EMPTIED = ("title", "desc", "metadata", *_SCRIPTS)
_NOWHERE = "data:,"  # Fails to load, as an outside address does in an <img>.

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*+:")
_NUMBERS = re.compile(r"[-+0-9.,%\s]*+")
_CSS_SYNTAX = re.compile(r"[#(\\@]|/\*")
_LISTS_OF_NAMES = ("style", "font", "font-family")
_PATH_DATA = re.compile(r"(?:[-+0-9.,\s]++|[zZ]|[aAcChHlLmMqQsStTvVeE](?=\s*+[-+0-9.]))*+")
_TIMING = re.compile(r"(?:\\.|[^.;+\s])++")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def blind(root: etree._Element, mask: Mask) -> bytes:
    """The drawing for a reviewer's `<img>`. This changes `root`, so take the outline first."""
    return _Blinder(mask).drawing(root)


def blind_reference(reference: str, mask: Mask) -> tuple[bytes, str] | None:
    """The body and content type for a case's reference: an SVG, or an image's data URI."""
    if reference.lstrip()[:5].lower() == "data:":
        file = _Blinder(mask).file(reference.strip())
        return file if file and file[1].startswith("image/") else None
    root = read_reply(reference).root
    return None if root is None else (blind(root, mask), SVG_TYPE)


class _Blinder:
    """Blinds one drawing. A name gets the same alias throughout, so that references still work."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask
        self._aliases: dict[str, str] = {}
        self._tags: dict[str, tuple[str, str, str]] = {}
        self._values: dict[tuple[str, str], str] = {}
        self._embedding = 0

    def drawing(self, root: etree._Element) -> bytes:
        etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
        for element in list(root.iter(*(f"{{*}}{name}" for name in _EMPTIED))):
            # The element itself stays, as `:nth-child` counts it.
            element.clear(keep_tail=True)  # type: ignore[call-arg]
        sheets = {style: _own_text(style) for style in root.iter("{*}style")}
        selectable = frozenset(re.findall(r"[\[(]\s*+([\w-]++)", "".join(sheets.values())))

        copies: dict[etree._Element | None, etree._Element] = {}
        for element in root.iter(etree.Element):
            copies[element] = self._copy(element, copies.get(element.getparent()), selectable)
        for style, sheet in sheets.items():
            copies[style].text = self._css(sheet)

        slots = list(_visible_text(root))
        texts = self.mask.across([getattr(*slot) if slot else "|" for slot in slots])
        for slot, text in zip(slots, texts, strict=True):
            if slot:
                setattr(copies[slot[0]], slot[1], text)
        return etree.tostring(copies[root], encoding="utf-8")

    def _copy(
        self, element: etree._Element, parent: etree._Element | None, selectable: frozenset[str]
    ) -> etree._Element:
        """The element and its attributes, without text. Prefixes are ours, not the drawing's."""
        namespace, name, tag = self._tags.get(element.tag) or self._tag(element.tag)
        known = _SVG_ATTRIBUTES if namespace == SVG_NAMESPACE else _OTHER_ATTRIBUTES
        attributes = {}
        for key, value in _attributes(element):
            if key in known:
                attributes[key] = self._value(key, value)
            elif key in selectable and _SELECTABLE.fullmatch(key):
                attributes[self.name(key)] = self.name(value)
        if name in ANIMATIONS:
            attributes |= self._animated_values(element, name)

        if parent is None:
            return etree.Element(tag, attributes, {None: namespace, "xlink": _XLINK})  # type: ignore[dict-item]
        is_new = not parent.tag.startswith(f"{{{namespace}}}")
        return etree.SubElement(parent, tag, attributes, {None: namespace} if is_new else None)  # type: ignore[dict-item]

    def _tag(self, tag: str) -> tuple[str, str, str]:
        """The copy's namespace, the element's name, and the copy's whole tag."""
        namespace, _, name = tag.lstrip("{").rpartition("}")
        namespace = self.namespace(namespace)
        if name.lower() in _SCRIPTS:  # In any case, as HTML would read it.
            namespace, name = SVG_NAMESPACE, "metadata"
        self._tags[tag] = namespace, name, f"{{{namespace}}}{self.name(name)}"
        return self._tags[tag]

    def _value(self, key: str, value: str) -> str:
        if _NUMBERS.fullmatch(value) and not key.endswith(("href", "src")):
            return value
        if (key, value) not in self._values:
            self._values[key, value] = self._rewritten(key.rpartition("}")[2], value)
        return self._values[key, value]

    def _rewritten(self, attribute: str, value: str) -> str:
        match attribute:
            case "d" | "path":
                return self.path(value)
            case "href" | "src":
                return self.url(value)
            case "id" | "in" | "in2" | "result":
                return self.name(value)
            case "class":
                classes = [self.name(name) for name in value.split()]
                # Two harmless classes, such as "nova pro", can spell a name between them.
                return (" x0 " if self.mask.places(" ".join(classes)) else " ").join(classes)
            case "begin" | "end":  # Such as "0s; wave.end+1s".
                return _TIMING.sub(lambda part: self._timing(part[0]), value)
            case "alt" | "label" | "placeholder" | "value":
                return self.mask(value)
        if attribute in _LISTS_OF_NAMES or _CSS_SYNTAX.search(value):
            return self._css(value)
        return self.name(value)

    def _timing(self, part: str) -> str:
        name = part.replace("\\", "")
        renamed = self.name(name)
        return part if renamed == name else renamed

    def _animated_values(self, animation: etree._Element, name: str) -> dict[str, str]:
        """An animation's values get what the attribute that it sets would get."""
        prefix, _, target = animation.get("attributeName", "").rpartition(":")
        if name == "animateMotion":
            return {}
        if target.strip().lower().startswith("on"):  # No handler, even by animation.
            return dict.fromkeys(("attributeName", "from", "to", "by", "values"), "")
        values = {
            key: ";".join(self._value(target.strip(), item) for item in _items(key, value))
            for key, value in _attributes(animation)
            if key in ("from", "to", "by", "values")
        }
        if prefix:  # It must mean what it meant under the drawing's own prefixes.
            is_link = animation.nsmap.get(prefix) == _XLINK and target == "href"
            values["attributeName"] = "xlink:href" if is_link else ""
        return values

    def _css(self, css: str) -> str:
        # An escape such as `\1` comes back as the character itself.
        return _NOT_IN_XML.sub("\ufffd", blind_css(css, self))

    def name(self, text: str) -> str:
        """An id, a class or the like, with an alias for each model's name in it."""
        return text if text in MARKUP else self.mask.replace(text, self._alias)

    def _alias(self, name: str) -> str:
        # Chromium reads a hyphen in `begin` as a minus. Keeping one keeps what it does.
        alias = f"anon{len(self._aliases)}{'-' if '-' in name else ''}_"
        return self._aliases.setdefault(name, alias)

    def path(self, text: str) -> str:
        """Path data. "M1" is a move, even if it is also a model."""
        valid = _PATH_DATA.match(text).end()  # type: ignore[union-attr]
        if valid == len(text) or not self.mask.places(text):
            return text
        return text[:valid] + "?"  # A browser draws up to the first error, and no further.

    def namespace(self, text: str) -> str:
        return text if text in _DRAWN_NAMESPACES or text == _XLINK else "urn:x"

    def url(self, text: str) -> str:
        address, hash_sign, fragment = text.strip().partition("#")
        if address:
            file = self.file(address)
            if file is None:
                # Chromium draws a broken-image icon for a full address, and nothing for others.
                return _NOWHERE if _SCHEME.match(address) else ""
            address = encode_data_uri(*file)
        target = unquote(fragment)
        renamed = self.name(target)
        return (
            address
            + hash_sign
            + (fragment if renamed == target else quote(renamed, errors="replace"))
        )

    def file(self, uri: str) -> tuple[bytes, str] | None:
        """The blinded body and type of what a data URI holds, if that is an image or a font."""
        body, content_type = decode_data_uri(uri) or (b"", "")
        if content_type != SVG_TYPE:
            return without_metadata(body)
        # Each of many small files could use up the whole allowance for entities.
        if self._embedding >= MAX_EMBEDDING or b"<!ENTITY" in body:
            return None
        reading = read_reply(body.decode(errors="replace"))
        if reading.root is None or not reading.has_xmlns:
            return None
        self._embedding += 1
        blinded = self.drawing(reading.root)
        self._embedding -= 1
        return blinded, SVG_TYPE


def _attributes(element: etree._Element) -> list[tuple[str, str]]:
    return element.items()  # type: ignore[return-value]


def _items(key: str, value: str) -> list[str]:
    return value.split(";") if key == "values" else [value]


def _own_text(element: etree._Element) -> str:
    return (element.text or "") + "".join(child.tail or "" for child in element)


def _visible_text(root: etree._Element) -> Iterator[tuple[etree._Element, str] | None]:
    """Each element whose "text" or "tail" may be drawn, in order, with None after each block."""
    blocks = ("{*}text", "{*}foreignObject")
    for block in root.iter(*blocks):
        if next(block.iterancestors(*blocks), None) is not None:
            continue
        for event, element in etree.iterwalk(block, events=("start", "end")):
            owner, side = (element, "text") if event == "start" else (element.getparent(), "tail")
            is_inside = event == "start" or element is not block
            if is_inside and getattr(element, side) and etree.QName(owner).localname != "style":
                yield element, side
        yield None
