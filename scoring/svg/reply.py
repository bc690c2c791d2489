"""Read the drawing out of a model's reply. A broken one is a result, and is never repaired."""

import math
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from lxml import etree

from scoring.svg.find import MARK, MAX_SVG_TAGS, TooManyTags, Unfinished, find_drawing, looks_bare

SVG_NAMESPACE = "http://www.w3.org/2000/svg"
MAX_REPLY_CHARACTERS = 32_000_000
MAX_DRAWING_BYTES = 10_000_000  # The most that libxml2 takes with its own guards on.
MAX_ELEMENTS = 100_000

# Without huge_tree, libxml2 refuses entity bombs and deeper nesting.
_MAX_DEPTH = 256
_GUARDED: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "encoding": "utf-8"}
_PARSER = etree.XMLParser(**_GUARDED)
_OVER_A_LIMIT = (110, 114)  # XML_ERR_NAME_TOO_LONG and XML_ERR_RESOURCE_LIMIT.
_COUNT_ELEMENTS = etree.XPath("count(//*)")
_DOCTYPE = re.compile(
    r"<!DOCTYPE[^<>\[]*+\[(?>.*?\]\s*+>)(?:\s|<!--(?>.*?-->)|<\?(?>.*?\?>))*+", re.DOTALL
)
_OUTSIDE_ENTITY = re.compile(r"<!ENTITY\s++(?:%|[^\s<]++\s++(?:SYSTEM|PUBLIC))")
_NUMBER = r"([+-]?+(?:[0-9]*+\.[0-9]++|[0-9]++)(?:[eE][+-]?[0-9]++)?+)"
_VIEWBOX = re.compile(r"\s*+" + r"\s*+,?+\s*+".join([_NUMBER] * 4) + r"\s*+", re.ASCII)


class Problem(StrEnum):
    EMPTY = "empty"
    NO_SVG = "no_svg"
    CUT_OFF = "cut_off"
    MALFORMED = "malformed"
    TOO_LARGE = "too_large"


@dataclass(frozen=True)
class Reading:
    """A reply's drawing in `root`, or else a `problem` and a sentence on `why`."""

    root: etree._Element | None = None
    source: str = ""
    problem: Problem | None = None
    why: str = ""
    has_viewbox: bool = False
    has_xmlns: bool = False


class _Unreadable(Exception):
    def __init__(self, problem: Problem, why: str) -> None:
        self.problem, self.why = problem, why


def read_reply(reply: str) -> Reading:
    """Parse the last outermost SVG outside any thinking block. Never raises."""
    source = ""
    try:
        source, is_closed = _source(reply)
        if not is_closed:
            raise _Unreadable(Problem.CUT_OFF, "The SVG stops before its closing tag.")
        return _read(source)
    except _Unreadable as error:
        return Reading(source=source, problem=error.problem, why=error.why)


def skim_reply(reply: str) -> Reading:
    """What `read_reply` finds, without `root` or `source`, in much less time."""
    with suppress(_Unreadable, etree.XMLSyntaxError):
        source, is_closed = (bare, True) if looks_bare(bare := reply.strip()) else _source(reply)
        opening = MARK.match(source)
        if is_closed and opening and len(opening[0]) < 2000 and _SKIMMER.finds_no_fault(source):
            return _skim_root(opening[0])
    return replace(read_reply(reply), root=None, source="")


class _Skimmer(threading.local):
    """Parses without building a tree, which is most of the work."""

    def __init__(self) -> None:
        nothing = SimpleNamespace(close=lambda: None)
        self.parser = etree.XMLParser(target=nothing, **_GUARDED)

    def finds_no_fault(self, source: str) -> bool:
        data = source.encode(errors="surrogatepass")
        # Only a tree tells whether there are too many elements, too deep, or a bad xml:id.
        if len(data) > MAX_ELEMENTS * len("<g/>") or b"xml:id" in data:
            return False
        if data.count(b"</") >= _MAX_DEPTH:
            return False
        etree.fromstring(data, self.parser)
        return not self.parser.error_log


_SKIMMER = _Skimmer()


@lru_cache(maxsize=1024)
def _skim_root(opening_tag: str) -> Reading:
    return replace(_read(opening_tag[:-1].removesuffix("/") + "/>"), root=None, source="")


def viewbox(root: etree._Element) -> tuple[float, float, float, float] | None:
    """The viewBox as x, y, width and height, if it is four finite numbers with an area."""
    numbers = _VIEWBOX.fullmatch(root.get("viewBox", ""))
    if numbers is None:
        return None
    x, y, width, height = box = tuple(map(float, numbers.groups()))
    is_usable = width > 0 and height > 0 and all(map(math.isfinite, box))
    return (x, y, width, height) if is_usable else None


def _source(reply: str) -> tuple[str, bool]:
    """The drawing's text, with any DOCTYPE that declares its entities, and whether it closes."""
    if not reply or reply.isspace():
        raise _Unreadable(Problem.EMPTY, "The reply is empty.")
    if len(reply) > MAX_REPLY_CHARACTERS:
        why = f"The reply is longer than {MAX_REPLY_CHARACTERS:,} characters."
        raise _Unreadable(Problem.TOO_LARGE, why)
    try:
        span = find_drawing(reply)
    except Unfinished:
        raise _Unreadable(Problem.CUT_OFF, "The reply stops while still thinking.") from None
    except TooManyTags:
        why = f"The reply has over {MAX_SVG_TAGS:,} svg tags."
        raise _Unreadable(Problem.TOO_LARGE, why) from None
    if span is None:
        raise _Unreadable(Problem.NO_SVG, "The reply holds no SVG.")
    start = reply.rfind("<!DOCTYPE", 0, span.start)
    if start < 0 or not _DOCTYPE.fullmatch(reply, start, span.start):
        start = span.start
    return reply[start : span.end], span.end is not None


def _read(source: str) -> Reading:
    root = _parse(source)
    has_xmlns = root.tag != "svg"
    if not has_xmlns:
        root = _with_namespace(root)
    elif source.startswith("<!DOCTYPE"):
        # libxml2 leaves an entity's elements without the namespace that browsers give them.
        root = _parse(etree.tostring(root, encoding="unicode"))
    if root.tag != f"{{{SVG_NAMESPACE}}}svg":
        why = f"The root must be <svg>, in lower case, in the namespace {SVG_NAMESPACE}."
        raise _Unreadable(Problem.MALFORMED, why)
    return Reading(root, source, has_viewbox=viewbox(root) is not None, has_xmlns=has_xmlns)


def _parse(source: str) -> etree._Element:
    data = source.encode(errors="surrogatepass")  # The parser then says where the surrogate is.
    if len(data) > MAX_DRAWING_BYTES:
        raise _Unreadable(Problem.TOO_LARGE, f"The SVG is over {MAX_DRAWING_BYTES:,} bytes.")
    if source.startswith("<!DOCTYPE") and _OUTSIDE_ENTITY.search(source):
        why = "The SVG declares an outside or parameter entity, which is never read."
        raise _Unreadable(Problem.MALFORMED, why)
    try:
        root = etree.fromstring(data, _PARSER)
    except etree.XMLSyntaxError as error:
        if error.code in _OVER_A_LIMIT:  # type: ignore[attr-defined]
            why = "The SVG nests too deep, or its entities or names grow too large."
            raise _Unreadable(Problem.TOO_LARGE, why) from None
        cause = " ".join(error.msg.split())[:200]
        raise _Unreadable(Problem.MALFORMED, f"The SVG is not well-formed: {cause}.") from None
    if _COUNT_ELEMENTS(root) > MAX_ELEMENTS:  # type: ignore[operator]
        raise _Unreadable(Problem.TOO_LARGE, f"The SVG has over {MAX_ELEMENTS:,} elements.")
    return root


def _with_namespace(root: etree._Element) -> etree._Element:
    """Parse again with the declaration, so that it reaches just the elements that it would."""
    text = etree.tostring(root, encoding="unicode")
    return _parse(text.replace("<svg", f'<svg xmlns="{SVG_NAMESPACE}"', 1))
