"""Words for a judge's errors. An audit of a file imports this, so it needs no database."""

from collections import Counter

from scoring.names import counted


def in_words(classes: dict[str, int]) -> str:
    """ "3 errors (2 unreadable, 1 off scale)"."""
    parts = (f"{n:,} {error.replace('_', ' ')}" for error, n in Counter(classes).most_common())
    return f"{counted(sum(classes.values()), 'error')} ({', '.join(parts)})"
