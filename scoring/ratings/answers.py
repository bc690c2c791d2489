"""Recording one answer of a person: idempotent, and a correction is a new revision."""

from typing import Any, TypeVar

from scoring.prepared import insert
from scoring.ratings.models import Rating, Vote

A = TypeVar("A", Rating, Vote)


def add_revision(earlier: list[A], answer: A, *, content: tuple[str, ...]) -> int | None:
    """Save the answer after its earlier revisions, and give its revision; None for a repeat.

    `answer.revision` is the revision that its sender meant to make. A message that arrives twice,
    even after a later correction, finds its own content from that revision on, and adds nothing.
    """
    repeats = [old for old in earlier if old.revision >= answer.revision or old.current]
    if any(_content(old, content) == _content(answer, content) for old in repeats):
        return None
    if earlier:
        history = type(answer).objects.filter(pk__in=[old.pk for old in earlier])
        history.update(current=False, **({"audited": False} if answer.blind else {}))
    answer.revision = len(earlier) + 1
    answer.audited = answer.blind
    insert(answer)
    return answer.revision


def _content(answer: Rating | Vote, fields: tuple[str, ...]) -> list[Any]:
    return [getattr(answer, field) for field in fields]
