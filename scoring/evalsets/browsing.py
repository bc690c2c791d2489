"""Finding cases within a version."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from scoring.errors import BadInput
from scoring.evalsets.cases import private_cases
from scoring.evalsets.models import Member, Version
from scoring.evalsets.tallies import Tag

GROUPS = ("private", "public", "regression", *Member.Origin.values)
PAIR = re.compile(r"((?:\\[\\=]|[^=])*+)=(.*)", re.DOTALL)  # In a key, a backslash escapes "=".


@dataclass(frozen=True)
class Search:
    words: str = ""  # Each must be in the name or the prompt.
    tags: dict[str, str | None] = field(default_factory=dict)  # None: the case lacks the tag.
    only: str = ""  # One of GROUPS.

    def __post_init__(self) -> None:
        if self.only not in ("", *GROUPS):
            raise BadInput(f"“{self.only}” is not one of {', '.join(GROUPS)}.")
        if len(self.words.split()) + len(self.tags) > 50 or len(self.words) > 2000:
            raise BadInput("Search for 50 words and tags at most, in 2,000 characters.")
        if "\0" in "".join([self.words, *self.tags, *filter(None, self.tags.values())]):
            raise BadInput("No case holds a NUL character.")

    def __bool__(self) -> bool:
        return bool(self.words.strip() or self.tags or self.only)

    @property
    def pairs(self) -> list[str]:
        return write_tags(self.tags)

    def members(self, version: Version) -> QuerySet[Member]:
        found: QuerySet[Member] = version.members.all()
        for word in self.words.split():
            found = found.filter(Q(name__icontains=word) | Q(case__prompt__icontains=word))
        for place, (key, value) in enumerate(self.tags.items()):
            found = found.alias(**{f"tag{place}": Tag(key)}).filter(**{f"tag{place}": value})
        if self.only in ("private", "public"):
            private = Q(case__in=private_cases())
            return found.filter(private if self.only == "private" else ~private)
        if self.only == "regression":
            return found.exclude(regression=[])
        return found.filter(origin=self.only) if self.only else found


def read_tags(pairs: Iterable[str]) -> dict[str, str | None]:
    """From `key=value`. With nothing after the sign, the value is None."""
    tags: dict[str, str | None] = {}
    for pair in filter(str.strip, pairs):
        key, value = map(str.strip, found.groups()) if (found := PAIR.match(pair)) else ("", "")
        if not key:
            raise BadInput(f"Write a tag as key=value, such as difficulty=hard, not “{pair}”.")
        tags[re.sub(r"\\([\\=])", r"\1", key)] = value or None
    return tags


def write_tags(tags: Mapping[str, str | None]) -> list[str]:
    """As `read_tags` takes them."""
    return [re.sub(r"([\\=])", r"\\\1", key) + f"={value or ''}" for key, value in tags.items()]
