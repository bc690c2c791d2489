"""Find where the drawing is in a reply, among prose, fences, thinking and drafts.

Every pattern here stops at the next tag of its own kind, so a search takes linear time.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

_THINKING = "think|thinking|thought|reasoning"
_MARK = re.compile(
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
_END_OF_THINKING = re.compile(rf"</(?:[\w.-]++:)?(?:{_THINKING})\s*+>", re.IGNORECASE)
_TEXT = re.compile(r"[^<]*+")
_CHILD = re.compile(r"<\w|&\w")
_NEXT_SVG = re.compile(r"\s++<svg")
_LOOK_BACK = 200


class Unfinished(Exception):
    """The reply stops inside a thinking block, with no drawing before it."""


@dataclass(slots=True)
class Span:
    """An `<svg>` element's place in a reply. `end` is None when it is never closed."""

    start: int
    body: int
    end: int | None = None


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


def _svg_elements(reply: str) -> tuple[list[Span], bool]:
    """Pair up the svg tags outside thinking blocks, and say if the last block is left open."""
    spans: list[Span] = []
    unclosed: list[Span] = []
    position = 0
    while mark := _MARK.search(reply, position):
        start, position = mark.span()
        match mark.lastgroup:
            case "open":
                spans.append(Span(start, position))
                if mark[0].endswith("/>"):
                    spans[-1].end = position
                else:
                    unclosed.append(spans[-1])
            case "close" if unclosed:
                unclosed.pop().end = position
            case "think" if not _is_quoted(reply, start) and not mark[0].endswith("/>"):
                if end := _END_OF_THINKING.search(reply, position):
                    position = end.end()
                else:
                    return spans, True
            case "thought" if not _is_quoted(reply, start):
                # Some chat templates send the opening tag themselves: all of that was thinking.
                spans, unclosed = [], []
    return spans, False


def _is_inside(reply: str, span: Span, outer: Span) -> bool:
    if outer.end is not None:
        return span.start < outer.end
    # After an abandoned draft, prose or a fence comes before the next attempt.
    return _before(reply, span.start).rstrip()[-1:] in ("", ">")


def _standing(reply: str, span: Span) -> _Standing:
    has_attributes = "=" in reply[span.start : span.body]
    in_sentence = bool(_before(reply, span.start).rpartition("\n")[2].strip())
    quoted = _is_quoted(reply, span.start)
    text = _TEXT.match(reply, span.body)[0].strip()  # type: ignore[index]

    if span.end is None:
        stops_here = not text and not reply[span.body : span.body + _LOOK_BACK].strip()
        if text or quoted or (in_sentence and (stops_here or not has_attributes)):
            # In a sentence, only a tag that breaks off among its attributes is a beginning.
            broken_off = has_attributes and reply[span.body - 1] != ">" and not quoted
            return _Standing.DRAWING if broken_off else _Standing.MENTION
        return _Standing.DRAWING

    if text:  # Stray text is legal in an SVG, but far more often this is a sentence.
        if "`" in text or quoted or not has_attributes:
            return _Standing.MENTION
        if in_sentence:
            is_whole = _before(reply, reply.rfind("<", 0, span.end)).rstrip().endswith(">")
            return _Standing.EXAMPLE if is_whole else _Standing.MENTION
    if in_sentence and not has_attributes and _NEXT_SVG.match(reply, span.body):
        return _Standing.MENTION
    if not _CHILD.search(reply, span.body, span.end):
        is_placeholder = in_sentence or bool(text and not text.strip(".…"))
        return _Standing.MENTION if is_placeholder else _Standing.EXAMPLE
    return _Standing.EXAMPLE if quoted else _Standing.DRAWING


def _before(reply: str, position: int) -> str:
    return reply[max(0, position - _LOOK_BACK) : position]


def _is_quoted(reply: str, position: int) -> bool:
    """Whether a backtick, but not a fence, comes right before."""
    return reply.endswith("`", 0, position) and not reply.endswith("```", 0, position)
