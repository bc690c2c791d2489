"""Files of votes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.columns import Column
from scoring.formats.raters import BLIND, COMMENT, RATER, RATER_KIND, SET_ASIDE, RaterKinds
from scoring.formats.tables import Progress, read_table


class VoteRow(NamedTuple):
    row: int
    case: str
    model_a: str
    model_b: str
    rater: str
    rater_kind: str
    winner: str
    comment: str = ""
    blind: bool = True
    set_aside: bool = False


_COLUMNS = (  # In the order of VoteRow's fields.
    Column("case", cells.identifier, required=True),
    Column("model_a", cells.name, required=True),
    Column("model_b", cells.name, required=True),
    RATER,
    RATER_KIND,
    Column("winner", cells.one_of("a", "b", "tie"), required=True),
    COMMENT,
    BLIND,
    SET_ASIDE,
)


def read_votes(path: Path, *, progress: Progress = None) -> Iterator[VoteRow]:
    kinds = RaterKinds()
    for vote in map(VoteRow._make, read_table(path, _COLUMNS, progress=progress)):
        if vote.model_a == vote.model_b:
            cause = f"{cells.quoted(vote.model_a)} is on both sides. A vote needs two models."
            raise BadInput(cause, row=vote.row, column="model_b")
        kinds.add(vote.row, vote.rater, vote.rater_kind)
        yield vote
