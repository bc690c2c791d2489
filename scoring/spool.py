"""Holding a file's rows on disk while they are worked on, so that memory doesn't grow with it."""

import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

Key = tuple[str | int | None, ...]


class Spool:
    """Plain values in the order given, each under a key. Its file has no name, and goes with it."""

    def __init__(self, entries: Iterable[tuple[Key, Any]] = ()) -> None:
        self._file = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._file.close)
        self._file.executescript("PRAGMA journal_mode = OFF; CREATE TABLE spool (key, value)")
        self._is_indexed = False
        self.extend(entries)

    def extend(self, entries: Iterable[tuple[Key, Any]]) -> None:
        rows = ((repr(key), pickle.dumps(value)) for key, value in entries)
        self._file.executemany("INSERT INTO spool VALUES (?, ?)", rows)

    def __iter__(self) -> Iterator[Any]:
        # A generator holds the spool, so its file stays open for as long as it is read.
        yield from _loaded(self._file.execute("SELECT value FROM spool ORDER BY rowid"))

    def __getitem__(self, key: Key) -> list[Any]:
        query = "SELECT value FROM spool WHERE key = ? ORDER BY rowid"
        return list(_loaded(self._by_key(query, repr(key))))

    def groups(self, at_least: int = 1) -> Iterator[list[Any]]:
        """The values of each key that has so many, in the order in which keys were first given."""
        rows = self._by_key(
            "SELECT first, value FROM"
            " (SELECT key, min(rowid) AS first FROM spool GROUP BY key HAVING count(*) >= ?"
            "  ORDER BY first) CROSS JOIN spool USING (key) ORDER BY first, spool.rowid",
            at_least,
        )
        yield from (list(_loaded(group)) for _, group in groupby(rows, itemgetter(0)))

    def _by_key(self, query: str, value: object) -> sqlite3.Cursor:
        if not self._is_indexed:  # Quicker to make at once than to keep up.
            self._file.execute("CREATE INDEX by_key ON spool (key)")
            self._is_indexed = True
        return self._file.execute(query, [value])


def _loaded(rows: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
    return map(pickle.loads, map(itemgetter(-1), rows))
