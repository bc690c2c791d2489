"""Find where the drawing is in a reply, among prose, fences, thinking and drafts.

Every pattern here stops at the next tag of its own kind, so a search takes linear time.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

MAX_SVG_TAGS = 50_000

_THINKING = "think|thinking|thought|reasoning"
MARK = re.compile(
    rf"""<(?:
        !--(?:[^<-]++|-(?!->)|<(?!!--))*+-->  # Tags in these three are only text.
      | !\[CDATA\[(?:[^<\]]++|\](?!\]>)|<(?!!\[CDATA\[))*+\]\]>
      | \?(?:[^<?]++|\?(?!>)|<(?!\?))*+\?>
      | (?:[\w.-]++:)?(?:
            (?P<open>(?i:svg)(?![^\s/>])(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+>?)
          | (?P<think>(?i:{_THINKING})(?:\s[^<>]*+)?>))
      | /(?:[\w.-]++:)?(?:(?P<close>(?i:svg))|(?P<thought>(?i:{_THINKING})))\s*+>
    )""",
    re.VERBOSE,
)
END_OF_THINKING = re.compile(rf"</(?:[\w.-]++:)?(?:{_THINKING})\s*+>", re.IGNORECASE)
_BARE = re.compile(r"<svg\s[^<>]*+>\s*+<[\w!]")
_TRICKY = re.compile(rf"<(?:\?|!\[|!-->|/?(?:[\w.-]++:|(?i:{_THINKING})))")
_TEXT = re.compile(r"[^<]*+")
_CHILD = re.compile(r"<\w")
_ENTITY = re.compile(r"&\w++;")
_TAG_WITH_ATTRIBUTES = re.compile(r"<[^<>=]*+=")
_NO_SENTENCE = re.compile(r"|```\w*|.*>")
_SPOKEN_OF = re.compile(r" (?:tag|block)s?\b")
_NEXT_SVG = re.compile(r"\s++<svg")
_LOOK_BACK = 200


class Unfinished(Exception):
    """The reply stops inside a thinking block, with no drawing before it."""


class TooManyTags(Exception):
    """The reply opens more than MAX_SVG_TAGS svg elements."""


@dataclass(slots=True)
class Span:
    """An `<svg>` element's place in a reply. `end` is None when it is never closed."""

    start: int
    body: int
    end: int | None = None


@dataclass(slots=True)
class _Opening:
    """An opening svg tag. `text` is what lies between it and the next tag."""

    has_attributes: bool
    in_sentence: bool
    is_quoted: bool
    text: str
    next_tag: int


class _Standing(IntEnum):
    MENTION = 0
    EXAMPLE = 1  # Empty, or quoted in a sentence: the drawing only if there is no other.
    DRAWING = 2


def find_drawing(reply: str) -> Span | None:
    """The last outermost SVG outside any thinking block."""
    spans, still_thinking = _svg_elements(reply)
    found, best = None, _Standing.EXAMPLE
    for span in spans:
        if found and _is_inside(reply, span, found):
            continue
        standing = _standing(reply, span)
        if standing >= best:
            found, best = span, standing
    if found is None and still_thinking:
        raise Unfinished
    return found


def looks_bare(reply: str) -> bool:
    """A quick test. If the reply passes and is well-formed XML, all of it is the drawing."""
    return bool(_BARE.match(reply)) and reply.endswith("</svg>") and not _TRICKY.search(reply)


def _svg_elements(reply: str) -> tuple[list[Span], bool]:
    """Pair up the svg tags outside thinking blocks, and say if the last block is left open."""
    spans: list[Span] = []
    unclosed: list[Span] = []
    position = 0
    while mark := MARK.search(reply, position):
        start, position = mark.span()
        match mark.lastgroup:
            case "open" if len(spans) == MAX_SVG_TAGS:
                raise TooManyTags
            case "open":
                spans.append(Span(start, position))
                if mark[0].endswith("/>"):
                    spans[-1].end = position
                else:
                    unclosed.append(spans[-1])
            case "close" if unclosed:
                unclosed.pop().end = position
            case "think" if not is_mentioned(mark) and not mark[0].endswith("/>"):
                if end := END_OF_THINKING.search(reply, position):
                    position = end.end()
                else:
                    return spans, True
            case "thought" if not is_mentioned(mark):
                # Some chat templates send the opening tag themselves: all of that was thinking.
                spans, unclosed = [], []
    return spans, False


def is_mentioned(tag: re.Match[str]) -> bool:
    return _is_quoted(tag.string, tag.start()) or bool(_SPOKEN_OF.match(tag.string, tag.end()))


def _is_inside(reply: str, span: Span, outer: Span) -> bool:
    if outer.end is not None:
        return span.start < outer.end
    # After an abandoned draft, prose or a fence comes before the next attempt.
    return _before(reply, span.start).rstrip()[-1:] in ("", ">")


def _standing(reply: str, span: Span) -> _Standing:
    """Tell a drawing from a tag that prose mentions, by what is around the opening tag."""
    line = _before(reply, span.start).rpartition("\n")[2].strip()
    text = _TEXT.match(reply, span.body, span.end or len(reply))[0]  # type: ignore[index]
    opening = _Opening(
        has_attributes="=" in reply[span.start : span.body],
        in_sentence=not _NO_SENTENCE.fullmatch(line),
        is_quoted=_is_quoted(reply, span.start),
        text=text.strip(),
        next_tag=span.body + len(text),
    )
    if "`" in opening.text:
        return _Standing.MENTION
    is_doubtful = span.end is None or not opening.has_attributes
    if opening.in_sentence and is_doubtful and _NEXT_SVG.match(reply, span.body):
        return _Standing.MENTION  # A sentence that ends in the tag, just above the drawing.
    if span.end is None:
        return _standing_if_unclosed(reply, span, opening)
    return _standing_if_closed(reply, span.end, opening)


def _standing_if_unclosed(reply: str, span: Span, opening: _Opening) -> _Standing:
    if opening.is_quoted:
        return _Standing.MENTION
    if opening.text:
        could_be_stray = opening.has_attributes and not opening.in_sentence
        return _Standing.EXAMPLE if could_be_stray else _Standing.MENTION
    if not opening.in_sentence or _TAG_WITH_ATTRIBUTES.match(reply, opening.next_tag):
        return _Standing.DRAWING
    goes_on = opening.next_tag < len(reply) or reply[span.body - 1] != ">"
    return _Standing.DRAWING if opening.has_attributes and goes_on else _Standing.MENTION


def _standing_if_closed(reply: str, end: int, opening: _Opening) -> _Standing:
    # Stray text is legal in an SVG, but at both of its ends it is more likely a sentence.
    last_tag = reply.rfind("<", 0, end)
    is_wordy = bool(opening.text) and not _before(reply, last_tag).rstrip().endswith(">")
    holds_elements = _CHILD.search(reply, opening.next_tag, end) or _ENTITY.match(opening.text)
    if is_wordy and (opening.in_sentence or not opening.has_attributes):
        return _Standing.MENTION
    if holds_elements:
        is_aside = is_wordy or opening.is_quoted or (opening.text and opening.in_sentence)
        return _Standing.EXAMPLE if is_aside else _Standing.DRAWING
    if opening.in_sentence:
        is_real = opening.has_attributes and not opening.is_quoted
        return _Standing.EXAMPLE if is_real else _Standing.MENTION
    is_blank = opening.has_attributes and not opening.text and opening.next_tag >= last_tag
    return _Standing.DRAWING if is_blank else _Standing.EXAMPLE


def _before(reply: str, position: int) -> str:
    return reply[max(0, position - _LOOK_BACK) : position]


def _is_quoted(reply: str, position: int) -> bool:
    """Whether a backtick, but not a fence, comes right before."""
    return reply.endswith("`", 0, position) and not reply.endswith("```", 0, position)
