"""Group a file's rows into distinct requests, and draw from those.

Only hashes and row numbers are noted, in a temporary database on disk: memory stays bounded,
and no text is written anywhere.
"""

import hashlib
import heapq
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from scoring.traffic.collection import Scenario

_MOST_REPEATED = 10
_WORDINGS_SHOWN = 3


class Entry(NamedTuple):
    row: int
    request: int  # Equal for duplicates, and seeded: the lowest are drawn.
    wording: int  # Equal for exact duplicates.
    standing: int  # The row with the lowest stands for its duplicates.
    scenario: str


class Repeated(NamedTuple):
    rows: int
    wordings: int
    example_rows: list[int]


def fingerprint(text: str) -> int:
    """62 bits, which fit SQLite's integers with a bit to spare."""
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) >> 2


class Ledger:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # An empty name gives a file that is deleted on closing.

    def close(self) -> None:
        self._db.close()

    def fill(self, entries: Iterable[Entry]) -> None:
        self._db.execute(f"CREATE TABLE entries ({', '.join(Entry._fields)})")
        self._db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", entries)
        # SQLite takes `row` and `scenario` from the row that holds the minimum.
        self._db.executescript("""
            CREATE TABLE requests AS
            SELECT request, row, scenario, min(standing),
                   count(*) AS copies, count(DISTINCT wording) AS wordings
            FROM entries GROUP BY request;
            CREATE INDEX by_scenario ON requests (scenario, request);
        """)

    def wordings(self) -> int:
        return self._db.execute("SELECT coalesce(sum(wordings), 0) FROM requests").fetchone()[0]

    def scenarios(self, size: int, *, even: bool) -> list[Scenario]:
        query = "SELECT scenario, sum(copies), count(*) FROM requests GROUP BY 1 ORDER BY 1"
        found = self._db.execute(query).fetchall()
        counts = shares([distinct for _, _, distinct in found], size, even=even)
        return [Scenario(*each, sampled=n) for each, n in zip(found, counts, strict=True)]  # type: ignore[misc]

    def draw(self, scenario: Scenario) -> list[int]:
        query = "SELECT row FROM requests WHERE scenario = ? ORDER BY request LIMIT ?"
        return [row for (row,) in self._db.execute(query, (scenario.name, scenario.sampled))]

    def most_repeated(self) -> list[Repeated]:
        top = """SELECT request, copies, wordings FROM requests WHERE copies > 1
                 ORDER BY copies DESC, request LIMIT ?"""
        rows = """SELECT min(row) FROM entries WHERE request = ?
                  GROUP BY wording ORDER BY wording LIMIT ?"""
        return [
            Repeated(copies, n, [row for (row,) in self._db.execute(rows, (key, _WORDINGS_SHOWN))])
            for key, copies, n in self._db.execute(top, (_MOST_REPEATED,)).fetchall()
        ]


def shares(available: list[int], size: int, *, even: bool) -> list[int]:
    """Share out `size` places by Adams's method, which gives everyone one before anyone two."""
    given = [0] * len(available)
    queue = sorted((0.0, -count, place) for place, count in enumerate(available))
    for _ in range(min(size, sum(available))):
        _, tie, place = heapq.heappop(queue)
        given[place] += 1
        if given[place] < available[place]:
            heapq.heappush(queue, (given[place] / (1 if even else available[place]), tie, place))
    return given
