"""Storing votes that were made elsewhere."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from scoring.db import insert_rows
from scoring.errors import BadInput
from scoring.formats.votes import VoteRow
from scoring.ratings.importing import Counts
from scoring.ratings.items import ItemIndex, has_outputs
from scoring.ratings.models import Population, Vote
from scoring.ratings.raters import rater_ids
from scoring.ratings.sheets import ItemName
from scoring.spool import Key, Spool

CONTENT = ("case_name", "model_a", "model_b", "rater__name", "winner")
THE_FILE = None  # As the source of a vote.


class VoteFile:
    """A file's votes, read to the end and kept on disk."""

    def __init__(self, rows: Iterable[VoteRow]) -> None:
        self.raters: dict[str, VoteRow] = {}  # With the first row of each.
        self._rows = Spool(map(self._noted, rows))

    def _noted(self, row: VoteRow) -> tuple[Key, tuple[Any, ...]]:
        self.raters.setdefault(row.rater, row)
        return (), tuple(row)

    def __iter__(self) -> Iterator[VoteRow]:
        return map(VoteRow._make, self._rows)


class NewVotes:
    """What a file would add, worked out without writing. With no population, to a new one.

    Identical rows all count, less those that repeat an earlier file or the study's own.
    """

    def __init__(self, file: VoteFile, population: Population | None) -> None:
        self.counts, self._raters = Counts(), file.raters
        self._rows = Spool(((), fields) for fields in self._new(file, population))

    def _new(self, file: VoteFile, population: Population | None) -> Iterator[dict[str, Any]]:
        index = ItemIndex(population) if has_outputs(population) else None
        repeats = Spool(((place,), True) for place in _repeats(file, population))
        for place, row in enumerate(file):
            if repeats[(place,)]:
                self.counts.unchanged += 1
                continue
            self.counts.added += 1
            yield {
                "rater_id": row.rater,  # The name, until it is stored.
                "case_name": row.case,
                "model_a": row.model_a,
                "model_b": row.model_b,
                "item_a_id": _side(index, row, "model_a"),
                "item_b_id": _side(index, row, "model_b"),
                "winner": row.winner,
                "comment": row.comment,
                "blind": row.blind,
                "audited": row.blind,
                "set_aside": row.set_aside,
            }

    def store(self, population: Population) -> None:
        """The caller holds the transaction."""
        raters = rater_ids(self._raters.values())
        shared = {"population_id": population.pk, "source": secrets.token_hex(8)}
        rows = (row | shared | {"rater_id": raters[row["rater_id"]]} for row in self._rows)
        insert_rows(Vote, rows)


def _repeats(file: VoteFile, population: Population | None) -> Iterator[int]:
    """The places in the file of the votes that the study has already.

    A rater may cast the same vote twice, so a few rows that match an earlier file are new votes.
    They are repeats if the whole file is known, or if it holds most of that earlier file.
    """
    if population is None or not population.votes.exists():
        return
    votes = Spool(
        ((row.case, row.model_a, row.model_b, row.rater, row.winner), (THE_FILE, place))
        for place, row in enumerate(file)
    )
    stored = population.votes.values_list("source", *CONTENT).iterator()
    votes.extend((tuple(content), (source, None)) for source, *content in stored)
    sizes, shared, is_known = Counter[str](), Counter[str](), True
    for alike in votes.groups():
        by_source = Counter(source for source, _ in alike)
        given = by_source.pop(THE_FILE, 0)
        is_known &= given <= by_source.total()
        for source, count in by_source.items():
            sizes[source] += count
            shared[source] += min(count, given)
    contained = {source for source in sizes if is_known or 2 * shared[source] > sizes[source]}
    for alike in votes.groups(at_least=2):
        known = sum(source in contained for source, _ in alike)
        yield from [place for source, place in alike if source is THE_FILE][:known]


def _side(index: ItemIndex | None, row: VoteRow, column: str) -> int | None:
    """The output on one side, where the study has exactly one that it could be."""
    if index is None:
        return None
    name = ItemName("", row.case, getattr(row, column))
    if not (ids := index.of_case(name)):
        raise BadInput(f"The study has no output with {name}.", row=row.row, column=column)
    return ids[0] if len(ids) == 1 else None
