"""Numbers as they are written: -$1,200.50, 3/4, 1 ½, 2 × 10^5, 1.2 million, seventy-two."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from scoring.text.reply import plain

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "K": 10**3}
_SCALES |= {"million": 10**6, "M": 10**6, "billion": 10**9, "bn": 10**9, "trillion": 10**12}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_SMALL += " fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
# "One" is mostly a pronoun, so it counts only at the end or before a scale.
_IN_WORDS = re.compile(
    rf"\b(?!(?:no|which|this|that) one)(?<!no )(?!one (?!hundred|thousand|[mb]illion))"
    rf"({'|'.join(_WORDS)})(?:[ -]({'|'.join(list(_WORDS)[1:10])}))?\b",
    re.IGNORECASE,
)
_NUMERAL = re.compile(
    rf"""(?<![A-Za-z0-9.^_])(?P<sign>-|(?:minus|negative)[ ])?[$€£¥]?(?P<inner>-)?
      (?:(?P<whole>\d{{1,9}})[ ](?=\d++/\d))?
      (?P<digits>(?:[1-9]\d{{0,2}}(?:[,\u202f ]\d{{3}}(?!\d))++|\d++)(?:\.\d++)?|\.\d++)
      (?:[ ]?/[ ]?(?P<under>[1-9]\d{{0,30}}+))?
      (?:(?:[eE]|[ ]?[×x*][ ]?10\^)\{{?(?P<power>[-+]?\d{{1,2}}+)(?!\d)\}}?)?
      (?:(?P<scale>[kKM]|bn|[ ](?i:{"|".join(word for word in _SCALES if word[2:])}))\b)?""",
    re.VERBOSE,
)
# What makes a number only a part of the value: 2^10, 3 + x, √2, 2π, 3:45, 1.2.3, 72,5.
_GOES_ON = re.compile(
    r"[)}]?\s?(?:[\^+*×÷π√]|\\(?:pi|sqrt)|pi\b|- ?\d|/ ?\d)|[:.,]\d|[xyi]\b"
    r"|[ -](?:and a half|squared|cubed|halves|half|thirds?|quarters?\b(?= of|\W*$)|fifths?)"
)
_LEADS_IN = re.compile(r"(?:[\^√/]|sqrt|log|ln|sin|cos|tan|root of|[\w)] ?[+*×÷]|\d -)[ ({]*$")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    value: Fraction | None  # None: it is part of an expression, which is not worked out.


def spelled_out(text: str) -> str:
    """Rewrite LaTeX, Unicode and number words in the forms that `numerals` reads."""
    text = re.sub(r"\\[,;: ]|~", " ", plain(text)).replace("−", "-")
    text = re.sub(r"\^\{?\\circ\}?", "°", re.sub(r"\\times|\\cdot", "×", text))
    text = re.sub(r"(?<=\d)(?=\\[dt]?frac|[¼-¾⅓-⅞])", " ", text)
    text = re.sub(r"\\[dt]?frac(?:\{(-?\d++)\}|(\d))(?:\{(\d++)\}|(\d))", r"\1\2/\3\4", text)
    text = re.sub(r"\\[dt]?frac.*", "0^", text)  # Any other fraction is an expression.
    text = re.sub(r"[⁰¹²³⁴-⁹⁻]++", lambda m: "^" + m[0].translate(_SUPERSCRIPTS), text)
    text = unicodedata.normalize("NFKC", text).replace("⁄", "/")
    text = re.sub(r"(?<!\S)–(?=\d)", "-", text)
    if re.search(r"\d", text):
        return text
    return _IN_WORDS.sub(
        lambda m: str(
            sum(_WORDS[w.casefold()] for w in m.groups() if w and w.casefold() in _WORDS)
        ),
        text,
    )


def numerals(text: str) -> Iterator[Numeral]:
    for found in _NUMERAL.finditer(text):
        start, end = found.span()
        is_part = _GOES_ON.match(text, end) or _LEADS_IN.search(text[max(0, start - 12) : start])
        yield Numeral(start, end, None if is_part or end - start > 100 else _value(found))


def _value(found: re.Match[str]) -> Fraction:
    value = Fraction(re.sub(r"[, \u202f]", "", found["digits"])) / int(found["under"] or 1)
    value = (value + int(found["whole"] or 0)) * Fraction(10) ** int(found["power"] or 0)
    if scale := (found["scale"] or "").strip():
        value *= _SCALES.get(scale) or _SCALES.get(scale.casefold(), 1)
    return -value if found["sign"] or found["inner"] else value
