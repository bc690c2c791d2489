"""What files of ratings and files of votes share."""

import re

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.columns import Column

RATER = Column("rater", cells.identifier, required=True)
RATER_KIND = Column("rater_kind", cells.rater_kind, required=True)
COMMENT = Column("comment", cells.text, long=True)
BLIND = Column("blind", cells.boolean(default=True))
SET_ASIDE = Column("set_aside", cells.boolean(default=False))

_VERDICTS = {"yes": 1, "true": 1, "pass": 1, "no": 0, "false": 0, "fail": 0}
_LABELLED = re.compile(r"(-?\d+)\s*[-–—:=(.)]\s*[^\W\d].*", re.DOTALL)  # "3 - complete"
_WRAPPED = re.compile(r'\[\{"(?:rating|number)": ?([-\d.]+)\}\]')  # As in Label Studio's CSV.


def level(cell: str) -> float | None:
    """The score that a form's answer stands for, if it stands for one."""
    cell = cell.strip()
    if found := _LABELLED.fullmatch(cell) or _WRAPPED.fullmatch(cell):
        cell = found[1]
    try:
        return _VERDICTS[word] if (word := cell.casefold()) in _VERDICTS else cells.number(cell)
    except BadInput:
        return None


def label_studio_rater(who: str) -> str:
    """Most of its exports name people by number alone."""
    return f"Label Studio user {who}".strip() if who.isdecimal() or not who else who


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
