"""Counts of a version's members. Each is made once, and from then on follows every write."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Count, Func, TextField

from scoring.db import exclusive
from scoring.evalsets.models import Version

Counts = Counter[tuple[Any, ...]]
Fields = dict[str, Any]  # A member's MEMBER_FIELDS.

MAKEUP = "makeup"  # By origin, privacy, and whether it is a regression case.
KEYS = "keys"  # By the keys of its tags. Any other question is a JSON list of such keys.

# Task type, difficulty, input form and language, each under the names that files give it.
AXES = (
    ("task", "task_type", "task type", "scenario"),
    ("difficulty",),
    ("input", "input_form", "input form"),
    ("language", "lang", "locale"),
)


class Tag(Func):
    """A tag's value. Django's own lookup would take the key "1" for a place in a list."""

    output_field = TextField()

    def __init__(self, key: str) -> None:
        super().__init__("tags")
        self.key = key

    def as_sql(self, compiler: Any, connection: Any, *_: Any, **__: Any) -> Any:
        sql, parameters = self._lookup(compiler.compile(self.source_expressions[0])[0], connection)
        return f"NULLIF({sql}, '')", parameters

    def _lookup(self, tags: str, connection: Any) -> tuple[str, list[str]]:
        if connection.vendor == "postgresql":
            return f"({tags} ->> %s::text)", [self.key]
        if json.dumps(self.key) == f'"{self.key}"':
            return f"json_extract({tags}, %s)", [f'$."{self.key}"']
        # Slower, but SQLite's paths have no escapes that all its releases read alike.
        return f"(SELECT value FROM json_each({tags}) WHERE key = %s)", [self.key]


def makeup(version: Version) -> Counts:
    return _tally(version, MAKEUP)


def size(version: Version) -> int:
    return makeup(version).total()


def tag_keys(version: Version) -> list[str]:
    """The most used first."""
    counts = _tally(version, KEYS)
    return [key for (key,) in sorted(counts, key=lambda row: (-counts[row], row))]


def by_tags(version: Version, keys: Sequence[str]) -> Counts:
    """Counts for each combination of values. A tag that is missing or empty is None."""
    return _tally(version, json.dumps(list(keys))) if keys else Counter({(): size(version)})


def usual_axes(keys: Sequence[str]) -> list[str]:
    """Of the four axes of coverage, those that are among a version's keys; else its own two."""
    spelled = {key.lower(): key for key in keys}
    found = (next((spelled[name] for name in names if name in spelled), "") for names in AXES)
    return list(filter(None, found)) or list(keys[:2])


def prepare(version: Version) -> None:
    """Make the counts that a set's pages open with."""
    makeup(version)
    by_tags(version, usual_axes(tag_keys(version)))


def follow(draft: Version, *, gone: Sequence[Fields], come: Sequence[Fields]) -> None:
    for tally in draft.tallies.all():
        counts = read(tally.counts)
        counts.subtract(_count(tally.question, gone))
        counts.update(_count(tally.question, come))
        tally.counts = _rows(counts)
        tally.save(update_fields=["counts"])


def read(rows: list[list[Any]]) -> Counts:
    return Counter({tuple(row[:-1]): row[-1] for row in rows})


def _rows(counts: Counts) -> list[list[Any]]:
    return [[*values, count] for values, count in counts.items() if count]


def _tally(version: Version, question: str) -> Counts:
    if stored := version.tallies.filter(question=question).first():
        return read(stored.counts)
    as_it_is = Version.objects.filter(pk=version.pk).values_list("revision", flat=True)
    revision, counts = as_it_is.first(), _scan(version, question)
    with exclusive():
        if revision is not None and as_it_is.first() == revision:
            version.tallies.get_or_create(question=question, defaults={"counts": _rows(counts)})
    return counts


def _scan(version: Version, question: str) -> Counts:
    if question in (MAKEUP, KEYS):
        fields = ("tags",) if question == KEYS else ("origin", "private", "regression")
        return _count(question, version.members.values(*fields).iterator())
    tags = {f"tag{place}": Tag(key) for place, key in enumerate(json.loads(question))}
    rows: Any = version.members.values(**tags).annotate(count=Count("*")).order_by()
    return Counter({tuple(row[name] for name in tags): row["count"] for row in rows})


def _count(question: str, members: Iterable[Any]) -> Counts:
    if question == MAKEUP:
        return Counter((m["origin"], m["private"], bool(m["regression"])) for m in members)
    if question == KEYS:
        return Counter((key,) for member in members for key in member["tags"])
    keys = json.loads(question)
    return Counter(tuple(m["tags"].get(key) or None for key in keys) for m in members)
