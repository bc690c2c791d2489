"""The scores that an audit reads, from a file or a study, as arrays. No database here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow
from scoring.formats.rubrics import RubricSpec, Weights
from scoring.formats.votes import VoteRow
from scoring.ratings.sheets import Sheets
from scoring.stats.ranking import Vote
from scoring.stats.ratings import Rater, Ratings

MOST_GROUPS = 24  # A tag with more values is an identifier, not a way to group.
NO_SCORE = np.iinfo(np.int64).min
SET_ASIDE, NOT_BLIND, NOT_SAMPLED = "set aside", "not blind", "outside the random sample"
TUNED_ON, EXAMPLES = "of the half that a prompt was tuned on", "of the rubric's examples"


class Facet(NamedTuple):
    """One way to group entries."""

    names: Sequence[str]  # In rising order. The name "" is for entries in no group.
    group: NDArray[np.int64]  # For each entry, its place in `names`.

    @classmethod
    def of(cls, values: Sequence[str]) -> "Facet":
        names = sorted(set(values))
        return cls(names, codes([*names, *values])[len(names) :])

    @property
    def present(self) -> dict[str, int]:
        """The groups that have an entry, with their places."""
        places = np.flatnonzero(np.bincount(self.group)).tolist()
        return {self.names[place]: place for place in places if self.names[place]}

    def take(self, entries: NDArray[Any]) -> "Facet":
        return Facet(self.names, self.group[entries])


@dataclass(frozen=True)
class Scores:
    """One entry for each rating, and in `table` one column for each dimension."""

    dimensions: Sequence[str]
    scale: Sequence[int]
    raters: Sequence[Rater]
    item: NDArray[np.int64]
    case: NDArray[np.int64]
    rater: NDArray[np.int64]
    table: NDArray[np.int64]
    weights: Weights = RubricSpec.weights
    threshold: float = RubricSpec.threshold
    left_out: Mapping[str, int] = field(default_factory=dict)  # Ratings, by why.
    facets: Mapping[str, Facet] = field(default_factory=dict)
    times: NDArray[np.int64] | None = None  # In microseconds since 1970.
    # Known only of judges that evalhub ran, by name.
    snapshots: Mapping[str, str] = field(default_factory=dict)
    errors: Mapping[str, dict[str, int]] = field(default_factory=dict)  # Counted by class.
    tuning_notes: Sequence[str] = ()

    def scored(self, dimension: int) -> NDArray[np.bool_]:
        return self.table[:, dimension] != NO_SCORE

    def ratings(self, dimension: int) -> Ratings:
        given = self.scored(dimension)
        columns = (self.item, self.case, self.rater, self.table[:, dimension])
        item, case, rater, score = columns if given.all() else (each[given] for each in columns)
        return Ratings(item, case, rater, score, self.raters, self.scale)

    @property
    def judges(self) -> list[str]:
        return [rater.name for rater in self.raters if rater.is_judge]

    def rater_number(self, name: str) -> int:
        return [rater.name for rater in self.raters].index(name)

    @property
    def by_people(self) -> NDArray[np.bool_]:
        return np.array([not rater.is_judge for rater in self.raters], dtype=bool)[self.rater]


def codes(values: Iterable[Any]) -> NDArray[np.int64]:
    """Number the values in the order in which they first appear."""
    values = list(values)
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def people_first(raters: Iterable[Rater]) -> list[Rater]:
    return sorted(set(raters), key=lambda rater: (rater.is_judge, rater.name))


def of_rows(
    rows: Iterable[RatingRow],
    *,
    scale: Sequence[int] | None,
    weights: Weights | None,
    threshold: float | None,
) -> Scores:
    scores = of_sheets(Sheets(rows, by_study=True), scale)
    threshold = scores.threshold if threshold is None else threshold
    return replace(scores, weights=weights or scores.weights, threshold=threshold)


def of_sheets(sheets: Sheets, scale: Sequence[int] | None) -> Scores:
    labels = sorted(set(scale or sheets.scale()))
    sheets.refuse_off_scale(labels)
    left_out, entries = Counter[str](), []
    for sheet in sheets:
        name, first = sheet.name, sheet.first
        if why := _why_left_out(first):
            left_out[why] += 1
        else:
            given = sheet.scores(sheets.dimensions, NO_SCORE)
            entries.append(
                ((first.study, *name), name.case or name, name.model, first.rater, given)
            )
    if not entries:
        raise BadInput(f"Every rating is left out of the audit: {', '.join(sorted(left_out))}.")
    items, cases, models, names, table = zip(*entries, strict=True)
    raters = people_first(Rater(n, sheets.raters[n].rater_kind == "judge") for n in set(names))
    numbers = {rater.name: number for number, rater in enumerate(raters)}
    return Scores(
        dimensions=list(sheets.dimensions),
        scale=labels,
        raters=raters,
        item=codes(items),
        case=codes(cases),
        rater=np.array([numbers[name] for name in names], dtype=np.int64),
        table=np.array(table, dtype=np.int64, order="F"),
        left_out=left_out,
        facets={"model": Facet.of(models)},
    )


def _why_left_out(row: RatingRow) -> str:
    if row.set_aside:
        return SET_ASIDE
    if not row.blind:
        return NOT_BLIND
    return "" if row.drawn == "random" else NOT_SAMPLED


def votes_in(rows: Iterable[VoteRow]) -> list[Vote]:
    return [
        Vote(row.case, row.model_a, row.model_b, row.rater, row.rater_kind == "judge", row.winner)
        for row in rows
        if row.blind and not row.set_aside
    ]
