"""Find and mask model and vendor names in text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby

from scoring.svg.spellings import fold, spellings_of

MASKED = "[model]"

# Goes between pieces of text that are drawn as one. A name may cross it, or start or end at it.
_SEAM = "\u200b"
_WORDS = re.compile(r"[^\W\d_]+|\d+")
_VERSION = r"[vrk]?\d++(?:\.\d++)*+(?:[a-z](?![a-z]))?"
_GAP = r"[ \t\r\n\u00a0\u200b]*+[-_.:/@\u2010-\u2014]?\u200b*+"

Place = tuple[int, int]


class _Names:
    """The names of some models, compiled. It searches folded text, so spelling doesn't matter."""

    def __init__(self, models: tuple[str, ...]) -> None:
        self._spellings = spellings = spellings_of(models)
        self._name = re.compile(_one_of(spellings.as_words))
        # "[model] 3.5 Flash" would tell as much as the name did.
        self._suffix = re.compile(
            rf"(?:{_GAP}(?:{_VERSION}|(?:{_one_of(spellings.after_a_name)})(?-i:(?![a-z]))))*+",
            re.IGNORECASE,
        )
        signed = _one_of(spellings.as_signatures)
        self._maybe_signed = re.compile(f"(?:by|model|iam|im)(?:{signed})")
        self._signature = re.compile(
            rf"(?<![a-z])(?:by|model|i am|i['’]m)[-_ :=\u200b]{{1,3}}({signed})(?![-_ ]?\w)",
            re.IGNORECASE,
        )

    def suspects(self, text: str) -> bool:
        folded = fold(text)
        return bool(self._name.search(folded) or self._maybe_signed.search(folded))

    def places(self, text: str) -> list[Place]:
        folded = fold(text)
        found = list(self._named(text, folded, set())) if self._name.search(folded) else []
        if found:  # Masking these would leave a name that is glued to one standing alone.
            found = list(self._named(text, folded, {end for place in found for end in place}))
        if self._maybe_signed.search(folded):
            found = sorted(found + [match.span(1) for match in self._signature.finditer(text)])
        return found

    def _named(self, text: str, folded: str, edges: set[int]) -> Iterator[Place]:
        origins = [index for index, character in enumerate(text) for _ in fold(character)]
        position = covered = 0
        while match := self._name.search(folded, position):
            position = match.start() + 1
            for length in range(len(match[0]), 0, -1):
                start, end = origins[match.start()], origins[match.start() + length - 1] + 1
                if end > covered and self._is_name(match[0][:length], text, start, end, edges):
                    covered = self._suffix.match(text, end).end()  # type: ignore[union-attr]
                    yield start, covered
                    break

    def _is_name(self, spelling: str, text: str, start: int, end: int, edges: set[int]) -> bool:
        if spelling not in self._spellings.as_words:
            return False
        written = text[start:end].replace(_SEAM, "")
        is_unbroken = written.isalnum()
        if spelling in self._spellings.anywhere and (is_unbroken or len(spelling) >= 8):
            return True
        if len(spelling) <= 2 and not is_unbroken:  # "4 o'clock" is not "4o".
            return False
        return all(index in edges or _is_edge(text, index) for index in (start, end))


class Mask:
    """Masks the names that a prompt doesn't contain. Call it with any text."""

    def __init__(self, names: _Names, prompt: str) -> None:
        self._names, self._prompt = names, prompt

    def __call__(self, text: str) -> str:
        return self.replace(text, lambda name: MASKED)

    def suspects(self, text: str) -> bool:
        """A quick test. If it is false, no part of the text, taken alone, holds a name."""
        return self._names.suspects(text)

    def places(self, text: str) -> list[Place]:
        """Where the names are, in order. Neighbours, as in "openai/gpt-4o", count as one."""
        places: list[Place] = []
        for start, end in self._names.places(text):
            if self._is_in_prompt(text[start:end]):
                continue
            if places and (start <= places[-1][1] or text[places[-1][1] : start] in "-_/ "):
                places[-1] = places[-1][0], max(end, places[-1][1])
            else:
                places.append((start, end))
        return places

    def replace(self, text: str, substitute: Callable[[str], str]) -> str:
        """Replace each name with what `substitute` makes of it."""
        parts: list[str] = []
        position = 0
        for start, end in self.places(text):
            parts += text[position:start], substitute(text[start:end])
            position = end
        return "".join(parts) + text[position:]

    def across(self, pieces: Sequence[str]) -> list[str]:
        """Mask pieces that read as one text. A name is replaced in the piece where it starts."""
        # No piece holds a NUL, as XML forbids it. It marks the seams while names are replaced.
        places = self.places(_SEAM.join(pieces))
        characters = list("\0".join(pieces)) if places else []
        for start, end in places:
            characters[start:end] = [c if c == "\0" else "" for c in characters[start:end]]
            characters[start] = MASKED
        return "".join(characters).split("\0") if places else list(pieces)

    def _is_in_prompt(self, name: str) -> bool:
        phrase = _phrase(name)
        return f" {phrase} " in self._prompt_words or f" {phrase}s " in self._prompt_words

    @cached_property
    def _prompt_words(self) -> str:
        return f" {_phrase(self._prompt)} "


_compiled = lru_cache(maxsize=64)(_Names)


def mask_for(models: tuple[str, ...], prompt: str) -> Mask:
    """The mask for outputs of `prompt`. Give all of a study's models, so all are masked alike."""
    return Mask(_compiled(models), prompt)


def _phrase(text: str) -> str:
    return " ".join(_WORDS.findall(text.casefold()))


def _one_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest of `spellings`. Grouping by first letter makes it much faster."""
    ordered = sorted(spellings, key=lambda spelling: (spelling[0], -len(spelling), spelling))
    return "|".join(
        f"{first}(?:{'|'.join(spelling[1:] for spelling in group)})"
        for first, group in groupby(ordered, key=lambda spelling: spelling[0])
    )


def _is_edge(text: str, index: int) -> bool:
    """Whether a word or a number ends or starts here, in prose, snake_case or camelCase."""
    before, after = text[max(0, index - 1) : index], text[index : index + 1]
    if before.isdigit() and after.isdigit():
        return False
    if not all(side.islower() or side.isupper() for side in (before, after)):
        return True
    return after.isupper() and (before.islower() or text[index + 1 : index + 2].islower())
