"""Multiple choice: which option a reply picks."""

import re
from functools import partial
from itertools import islice
from string import ascii_uppercase
from typing import Any

from scoring.text.conclusion import DOUBT, SENTENCE_END, conclusion
from scoring.text.reply import plain
from scoring.text.result import Result
from scoring.text.words import is_same_answer

_LETTER = r"(?<![A-Za-z0-9'’.°-])([A-Z])(?![A-Za-z0-9'’+#]|[.-][A-Za-z])"
# "A cell" and "I think" are words. "A is", "A because" and "A or" name an option.
_WORD = re.compile(r"A (?!(?:is|and|or|because|since|as|seems|would|was)\b)\w|I (?!is\b)[a-z]")
_OPENING = re.compile(
    rf"(?i:(?:[\s:\"'$#>(\[{{-]|option|choice|letter|clearly|definitely|therefore|probably"
    rf"|most likely)*+)(?:{_LETTER}|([a-z])(?=[)\]]|[.\"]?$))"
)
_RIVAL = re.compile(
    r"(?:\b(?:or|and|also|maybe|possibly|perhaps|be)\b|[,/&;\n])[\s(\[*-]*+(?i:option )?"
    rf"{_LETTER}(?!\)?(?: and [A-Z]\)?)?"
    r" (?:is|are|does|do) (?!also|correct|right|poss|both))"
)
_LABEL = re.compile(r"^[\s>#*•-]*+(?i:option )?[(\[]?([A-Z])(?:[.):\]](?!\w)|$| [-–—] )", re.M)
_PICKS = re.compile(
    r"(?i:\b(?:choose|pick|select|go with|going with|it['’]s|it is|say"
    r"|(?:is|be)(?= option| \(| [A-Z]\)))"
    rf"(?: option| choice)?) \(?{_LETTER}"
    rf"|{_LETTER}\)?(?:[^.\n]{{0,40}}?)? is (?:the )?(?:correct|right|best|answer)\b"
    r"|^\W*+([A-Z])[.):] .{0,200}?(?:[-–—:(] ?(?i:correct)\W*+$|[✓✔✅])"
)
_REJECTS = re.compile(r"\b(?:not|never|incorrect|wrong|false)\b|n['’]t\b", re.IGNORECASE)
_DISOWNS = re.compile(r"\)?\?|\)? (?:is|was) (?:not|wrong|incorrect)|\)? isn['’]t")


def check_choice(text: str, expected: str | dict[str, Any]) -> Result:
    choice = expected if isinstance(expected, dict) else {"answer": expected}
    answer, options = choice["answer"], dict(zip(ascii_uppercase, choice.get("options", [])))  # noqa: B905
    picked = conclusion(text, partial(_read, options), partial(_guess, options))
    if len(picked) != 1:
        found = f"several options: {', '.join(sorted(picked))}" if picked else "no option"
        return Result(False, f"The reply picks {found}. The answer is {answer}.")
    if answer in picked:
        return Result(True, f"The reply picks {answer}.")
    return Result(False, f"The reply picks {picked.pop()}. The answer is {answer}.")


def _read(options: dict[str, str], said: str) -> set[str]:
    """Read words that should begin with the pick."""
    said = plain(said).strip()
    opening = _OPENING.match(said)
    if not opening or _WORD.match(said, opening.end() - 1):
        return _named(options, said)
    letter, rest = opening[1] or opening[2].upper(), said[opening.end() :]
    if _DISOWNS.match(rest):
        return set()
    if options and letter not in options:
        return _named(options, said) or {letter}
    # The option's own words may hold letters, as "Both A and B" does.
    if named := _named(options, rest.lstrip(".):]-–— ")):
        return {letter} if letter in named else {letter} | named
    rivals = {m[1] for m in _RIVAL.finditer(rest) if not _WORD.match(rest, m.start(1))}
    return {letter} | rivals | set(re.findall(r"^\W*+([A-Z])\b(?=\W*+(?:[A-Z]\b|$))", rest))


def _named(options: dict[str, str], said: str) -> set[str]:
    return {letter for letter, option in options.items() if is_same_answer(said, option)}


def _guess(options: dict[str, str], text: str) -> set[str]:
    """Read a reply that never says "the answer is"."""
    text = plain(text).strip()
    lines = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    if len(lines) == 1 and not _OPENING.fullmatch(text) and (named := _named(options, text)):
        return named
    picked = set()
    for sentence in {*lines, *SENTENCE_END.split(text)}:
        if DOUBT.search(sentence) or sentence.endswith("?"):
            continue
        for pick in islice(_PICKS.finditer(sentence), 30):
            place = pick.start(pick.lastindex or 0)
            if not _REJECTS.search(sentence, 0, pick.end()) and not _WORD.match(sentence, place):
                picked |= _read(options, sentence[place:][:400])
                picked |= set(re.findall(rf"{_LETTER}\)?(?:,| or| and) ", sentence[:place]))
    labels = set(_LABEL.findall(text))
    for line in (lines[0], lines[-1]):
        # A letter on a line of its own is a pick, even beside a list of every option.
        is_bare = _OPENING.fullmatch(line.rstrip(".)]$\"' "))
        if is_bare or (_LABEL.match(line) and len(labels) == 1 and not _is_rejected(options, line)):
            picked |= _read(options, line[:400])
    bare = {line[0] for line in lines if re.fullmatch(r"[A-Z][.)]?", line)}
    return picked | bare if picked else labels if len(labels) > 1 else set()


def _is_rejected(options: dict[str, str], line: str) -> bool:
    return bool(_REJECTS.search(line)) and not _named(options, line[2:].lstrip(".): "))
