"""Which number a reply gives as its answer."""

import math
import re
from fractions import Fraction
from itertools import pairwise
from typing import Any

from scoring.text.conclusion import DOUBT, SENTENCE_END, conclusion
from scoring.text.numerals import Numeral, numerals, spelled_out
from scoring.text.result import Result

_BOUND = re.compile(
    r"(?:\b(?:not|than|least|most|between|up to|instead of|above|below)"
    r"|n['’]t(?: be)?|not be|not equal(?: to)?|between \S+ and|[<>≤≥≠±]|\\[lgn]eq?)[\s$€£]*$",
    re.IGNORECASE,
)
_CIRCUMSTANCE = re.compile(r"\b(?:in|after|for|per|on|over|all|each|every|the|step) $", re.I)
_CHOICE = re.compile(r"\b(?:or|maybe|possibly|perhaps)\b|^\s*(?:[,;/–—-]|,? ?and|to|)[\s$€£]*$|\n")
_BOLD = re.compile(r"\*\*([^*\n]++)\*\*(?!:)")
_ASIDE = re.compile(r"(?<=\s)\((?!or\b)[^()]*+\)|,? (?:because|since)\b.*")
_NO_ANSWER = re.compile(
    r"(?:\b(?:not|never)|n['’]t)(?: (?!is|are|was|were)\w+){0,2} \W?$", re.IGNORECASE
)
_LIST_ITEM = re.compile(r"\s*+(?:[-*•] |\(?[A-Za-z0-9][.)] |)\W*+[\d.,]++(?: \w++)?\W*+")


def check_number(text: str, expected: float | dict[str, Any]) -> Result:
    number = expected if isinstance(expected, dict) else {"value": expected}
    wanted, tolerance = Fraction(str(number["value"])), Fraction(str(number.get("tolerance", 0)))
    given = conclusion(text, _read, _guess)
    shown = ", ".join(sorted(map(_show, given))[:5])
    if len(given) != 1:
        found = f"several numbers: {shown}" if given else "no number as its answer"
        return Result(False, f"The reply gives {found}. The answer is {_show(wanted)}.")
    value = given.pop()
    # A float can't hold a third exactly, so allow for its last digits.
    slack = 0 if wanted.denominator == 1 else 8 * math.ulp(wanted)
    if value is not None and abs(value - wanted) <= max(tolerance, slack):
        return Result(True, f"The reply gives {shown}.")
    return Result(False, f"The reply gives {shown}. The answer is {_show(wanted)}.")


def only_number(text: str) -> Fraction | None:
    """The one number that a text concludes with, such as a worked solution ending "#### 72"."""
    given = conclusion(text, _read, _guess)
    return given.pop() if len(given) == 1 else None


def _show(value: Fraction | None) -> str:
    if value is None:
        return "an expression"
    return str(value) if value.denominator == 1 else f"{float(value):.15g}"


def _read(said: str) -> set[Fraction | None]:
    """After "The answer is", the first number counts, unless another is offered in its place."""
    text, found = _candidates(said)
    for previous, numeral in pairwise(found):
        if _CHOICE.search(text[previous.end : numeral.start]):
            return {each.value for each in found}
    if found and len(text[: found[0].start].split()) > 3:  # A sentence, not a bare answer.
        return _guess_from_sentence(said)
    if found and re.match(r"[^.\d]{0,20} or (?:more|less|fewer)", text[found[0].end :]):
        return {None}
    return {found[0].value} if found and not DOUBT.search(text) else set()


def _guess(text: str) -> set[Fraction | None]:
    """Without such words, the last sentence that holds a number must leave only one."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) > 1 and all(_LIST_ITEM.fullmatch(line) for line in lines[-2:]):
        return _read(lines[-2]) | _read(lines[-1])
    sentences = [each for each in SENTENCE_END.split(text) if each.strip()]
    for place in reversed(range(len(sentences))):
        if re.search(r"[\d¼-¾⅓-⅞]", sentences[place]):
            if re.match(r"\W*or\b", sentences[place], re.I) or any(
                map(DOUBT.search, sentences[place + 1 : place + 2])
            ):
                return set()
            return _guess_from_sentence(sentences[place][-1000:])
    return _guess_from_sentence(sentences[-1][-1000:]) if sentences else set()


def _guess_from_sentence(sentence: str) -> set[Fraction | None]:
    text, found = _candidates(sentence)
    if DOUBT.search(sentence) or sentence.rstrip().endswith("?"):
        return set()
    if found and _NO_ANSWER.search(text[: found[0].start]):
        return set()
    if not re.search(r"\bor\b", text):
        bold = {each.value for part in _BOLD.findall(sentence) for each in _candidates(part)[1]}
        if bold and bold <= {each.value for each in found}:
            return bold
        if len(found) > 1:  # The 2 in "72 clips in 2 months" is not on offer.
            found = [n for n in found if not _CIRCUMSTANCE.search(text[: n.start])] or found
    return {numeral.value for numeral in found}


def _candidates(said: str) -> tuple[str, list[Numeral]]:
    """The numbers that are stated, leaving out workings, asides and bounds."""
    text = spelled_out(said)
    if re.search(r"\d", shorter := _ASIDE.sub("", text)):
        text = shorter
    if not re.search(r"\bor\b|=.*(?:\band\b|, ).*=", text):
        text = re.split(r"(?<![<>!])=|≈|\\approx", text)[-1]
    return text, [each for each in numerals(text) if not _BOUND.search(text[: each.start][-30:])]
