"""What files of ratings and files of votes share."""

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.columns import Column

RATER = Column("rater", cells.identifier, required=True)
RATER_KIND = Column("rater_kind", cells.rater_kind, required=True)
COMMENT = Column("comment", cells.text, long=True)
BLIND = Column("blind", cells.boolean(default=True))
SET_ASIDE = Column("set_aside", cells.boolean(default=False))


class RaterKinds:
    """Holds each rater in a file to one kind."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[str, int]] = {}

    def add(self, row: int, rater: str, kind: str) -> None:
        first_kind, first_row = self._first.setdefault(rater, (kind, row))
        if first_kind != kind:
            cause = (
                f"{cells.quoted(rater)} is a {kind} here, but a {first_kind} in row {first_row}."
            )
            raise BadInput(cause, row=row, column="rater_kind")
