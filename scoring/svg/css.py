"""Blind CSS: a style sheet, a `style` attribute or one property's value."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, Protocol

import tinycss2
from tinycss2 import ast
from tinycss2.serializer import serialize_string_value, serialize_url

from scoring.svg.names import Mask
from scoring.svg.vocabulary import SYNTAX

MAX_NESTING = 40

# Escapes, comments, at-rules that name a URL, and any URL but a plain `url(#id)`.
_NEEDS_PARSING = re.compile(
    r"\\|/\*|@import|@namespace|url\((?!#[\w-]++\))|(?:image|image-set|src)\(", re.IGNORECASE
)
_TAKES_URLS = ("url", "src", "image", "image-set", "-webkit-image-set")
_HEX_COLOUR = re.compile(r"[0-9a-fA-F]{3,8}")
_BLOCKS = (ast.CurlyBracketsBlock, ast.ParenthesesBlock, ast.SquareBracketsBlock)

Token = Any  # tinycss2 has no type hints.


class Rewriter(Protocol):
    """What becomes of the free text in CSS. The markup gets the same, so that references hold."""

    mask: Mask

    def name(self, text: str) -> str: ...
    def url(self, text: str) -> str: ...
    def path(self, text: str) -> str: ...
    def namespace(self, text: str) -> str: ...


def blind_css(css: str, rewrite: Rewriter) -> str:
    if not _NEEDS_PARSING.search(css) and not rewrite.mask.suspects(css):
        return css
    try:
        tokens = tinycss2.parse_component_value_list(css, skip_comments=True)
    except ValueError:  # A number with more digits than Python converts.
        return ""
    return tinycss2.serialize(_blinded(tokens, rewrite, 0))


def _blinded(tokens: list[Token], rewrite: Rewriter, depth: int) -> list[Token]:
    if depth > MAX_NESTING:
        return []
    kept: list[Token] = []
    for statement in _statements(tokens):
        keyword = next((t.lower_value for t in statement if t.type == "at-keyword"), None)
        if keyword == "import":
            continue
        if keyword == "namespace":
            kept += (_in_namespace_rule(token, rewrite, depth) for token in statement)
            continue
        is_selector = statement[-1].type == "{} block"
        blinded = [_token(token, rewrite, depth, is_selector) for token in statement]
        kept += _with_fonts_renamed(blinded, rewrite)
    return kept


def _statements(tokens: list[Token]) -> Iterator[list[Token]]:
    """Split into rules and declarations, without judging them as a parser would."""
    start = 0
    for index, token in enumerate(tokens, start=1):
        if token == ";" or token.type == "{} block" or index == len(tokens):
            yield tokens[start:index]
            start = index


def _token(token: Token, rewrite: Rewriter, depth: int, is_selector: bool) -> Token:
    match token.type:
        case "ident" | "at-keyword":
            token.value = rewrite.name(token.value)
        case "hash" if is_selector or not _HEX_COLOUR.fullmatch(token.value):
            token.value = rewrite.name(token.value)
        case "dimension" if token.lower_unit not in SYNTAX:
            if rewrite.mask.places(token.representation + token.unit):
                token.unit = "x-"  # As unknown a unit as before.
        case "string":
            return _string(rewrite.name(token.value))
        case "url":
            return _url(rewrite.url(token.value))
        case "function":
            _blind_function(token, rewrite, depth, is_selector)
        case _ if isinstance(token, _BLOCKS):
            token.content = _blinded(token.content, rewrite, depth + 1)
    return token


def _blind_function(function: Token, rewrite: Rewriter, depth: int, is_selector: bool) -> None:
    function.name = rewrite.name(function.name)
    if depth > MAX_NESTING:
        function.arguments = []
    elif function.lower_name in (*_TAKES_URLS, "path"):
        text = rewrite.path if function.lower_name == "path" else rewrite.url
        function.arguments = [
            _string(text(t.value)) if t.type == "string" else _token(t, rewrite, depth + 1, False)
            for t in function.arguments
            if t.type != "function" or t.lower_name != "var"  # It could bring in any address.
        ]
    else:
        arguments = [_token(t, rewrite, depth + 1, is_selector) for t in function.arguments]
        function.arguments = list(_with_fonts_renamed(arguments, rewrite))


def _in_namespace_rule(token: Token, rewrite: Rewriter, depth: int) -> Token:
    if token.type == "function" and token.arguments and token.arguments[0].type == "string":
        token = token.arguments[0]
    if token.type in ("url", "string"):
        return _string(rewrite.namespace(token.value))
    return _token(token, rewrite, depth, is_selector=False)


def _with_fonts_renamed(tokens: list[Token], rewrite: Rewriter) -> Iterator[Token]:
    """An unquoted font, as in `Nova Pro`, can spell a name that none of its words does."""
    for is_words, group in groupby(tokens, lambda token: token.type in ("ident", "whitespace")):
        run = list(group)
        words = [token.value for token in run if token.type == "ident"] if is_words else []
        if len(words) > 1 and rewrite.mask.places(" ".join(words)):
            yield _string(rewrite.name(" ".join(words)))
        else:
            yield from run


def _string(value: str) -> Token:
    return ast.StringToken(0, 0, value, f'"{serialize_string_value(value)}"')


def _url(value: str) -> Token:
    return ast.URLToken(0, 0, value, f"url({serialize_url(value)})")
