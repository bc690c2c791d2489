"""Take off what models wrap an answer in: thinking, fences, Markdown and LaTeX."""

import re

from scoring.svg.find import END_OF_THINKING, MARK, is_mentioned
from scoring.text.result import Undecided

_FENCE = re.compile(r"```(?:([\w+-]*+)[ \t]*+\n)?(.*?)(?:```|\Z)", re.DOTALL)
_LATEX_TEXT = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:bf|rm|it)|mbox)\s*+\{([^{}]*+)\}")
_LATEX_LAYOUT = re.compile(r"\\(?:[()\[\]!]|left\b|right\b|displaystyle\b|(?=[$%]))")
# A lone star may be a product, and an underscore part of a name.
_EMPHASIS = re.compile(r"(?<!\d)\*\*|\*\*(?!\d)|`++")
_ITALICS = re.compile(r"(?<![\w*])(\*|__?)(?=\S)([^*_\n]++)\1(?![\w*])")


def without_thinking(reply: str) -> str:
    kept: list[str] = []
    start = position = 0
    while mark := MARK.search(reply, position):
        position = mark.end()
        if is_mentioned(mark) or mark[0].endswith("/>"):
            continue
        if mark.lastgroup == "thought":  # The chat template sent the opening tag.
            kept, start = [], position
        elif mark.lastgroup == "think":
            kept.append(reply[start : mark.start()])
            end = END_OF_THINKING.search(reply, position)
            if not end and not "".join(kept).strip():
                raise Undecided("The reply stops while still thinking.")
            start = position = end.end() if end else len(reply)
    return "\n".join([*kept, reply[start:]]).replace("\r\n", "\n").strip()


def fenced(text: str) -> list[tuple[str, str]]:
    """Each fenced block's language and content."""
    return [(language.lower(), body.strip()) for language, body in _FENCE.findall(text)]


def plain(text: str) -> str:
    """Drop emphasis and the LaTeX that only lays text out."""
    text = _LATEX_LAYOUT.sub("", _LATEX_TEXT.sub(r"\1", text))
    return _ITALICS.sub(r"\2", _EMPHASIS.sub("", text)).replace("{,}", ",")
