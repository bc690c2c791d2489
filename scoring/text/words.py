"""The checks that look at a reply's words: exact, contains and pattern."""

import re
import unicodedata

from scoring.formats.cells import quoted
from scoring.text import patterns
from scoring.text.conclusion import conclusion
from scoring.text.reply import plain
from scoring.text.result import Result

_WRAPPERS = re.compile(
    r"```(?:\w*+ )?(.*)```|\*\*(.*)\*\*|\*(.*)\*|__(.*)__|_(.*)_|`(.*)`|\"(.*)\"|'(.*)'|\$(.*)\$"
    r"|\\[(\[](.*)\\[)\]]|\\(?:boxed|text|textbf|mathrm)\{(.*)\}|#++ (.*)|(.*)[.。]|(.*\D)!"
)
_QUOTES = str.maketrans("‘’“”", "''\"\"")
_SPACED_SCRIPT = "0-9a-zà-ɏͰ-ԯ"  # Chinese and Japanese words have no edges to look for.


def check_exact(text: str, expected: str) -> Result:
    def read(said: str) -> set[str]:
        return {expected if is_same_answer(said, expected) else said} if said else set()

    if is_same_answer(text, expected):
        return Result(True, f"The answer is {quoted(expected)}.")
    given = conclusion(text, read, lambda rest: set())
    if expected and given == {expected}:
        return Result(True, f"The answer is {quoted(expected)}.")
    shown = " and ".join(map(quoted, sorted(given)[:3] or [text]))
    return Result(False, f"The reply gives {shown}. The answer is {quoted(expected)}.")


def is_same_answer(said: str, expected: str) -> bool:
    """Unwrap one layer at a time, since the answer itself may look like markup: __init__."""
    said, expected = _folded(said), _folded(expected)
    wanted = {expected, expected.removesuffix(".") or expected}
    for _ in range(8):
        if said in wanted:
            return True
        if not expected or not (wrapper := _WRAPPERS.fullmatch(said)):
            break
        said = wrapper[wrapper.lastindex or 0].strip()
    return False


def check_contains(text: str, phrases: list[str]) -> Result:
    forms = (_folded(text), _folded(plain(text)))
    missing = [p for p in phrases if not any(map(_as_whole_words(p).search, forms))]
    if missing:
        return Result(False, f"The reply lacks {', '.join(map(quoted, missing))}.")
    return Result(True, f"The reply has {', '.join(map(quoted, phrases))}.")


def check_pattern(text: str, pattern: str) -> Result:
    if patterns.search(pattern, text):
        return Result(True, f"The reply matches {quoted(pattern)}.")
    return Result(False, f"The reply doesn't match {quoted(pattern)}.")


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_QUOTES).casefold().split())


def _as_whole_words(phrase: str) -> re.Pattern[str]:
    """So that "cat" is not found in "category", nor "5" in "5.5"."""
    phrase, letter = _folded(phrase), f"[{_SPACED_SCRIPT}]"
    before = rf"(?<!{letter})" if re.match(letter, phrase) else ""
    after = rf"(?!{letter})" if re.match(letter, phrase[-1:]) else ""
    before += r"(?<!\d[.,])" if phrase[:1].isdigit() else ""
    after = r"(?![.,]?\d)" if phrase[-1:].isdigit() else after
    return re.compile(before + re.escape(phrase) + after)
