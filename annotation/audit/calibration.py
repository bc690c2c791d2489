"""People calibrate the checks too: each scorecard line against the dimension that it matches."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from annotation.audit.scores import Scores
from annotation.studies.models import Study
from scoring.ratings.models import newest_item
from scoring.runs.models import Output
from scoring.runs.results import lines_of, scored_count
from scoring.stats.breakdown import check_agreement
from scoring.stats.estimates import Floats, Ints
from scoring.stats.tables import Agreement
from scoring.svg.scorecard.card import LINES

# By name, so a rubric of a team's own is matched where it keeps one, or uses the line's title.
MATCHES = {
    "completeness": "Structural correctness",
    "proportion": "Geometric precision",
    "occlusion": "Geometric precision",
    "lighting": "Visual plausibility",
    "detail": "Detail richness",
    "readability": "Editability",
}


@dataclass(frozen=True)
class Calibration:
    line: str
    dimension: str
    agreement: Agreement  # People (lowest level, higher) in rows; the line (fail, pass) in columns.


def calibrate(study: Study, scores: Scores) -> list[Calibration]:
    if not len(scores.item):
        return []
    stamp = (study.created_at, newest_item(), scored_count())
    items, lines = _lines(study.pk, stamp)
    row = np.searchsorted(items, scores.item)
    row[items[row] != scores.item] = -1
    places = {name.casefold(): place for place, name in enumerate(scores.dimensions)}
    found = []
    for line, dimension in MATCHES.items():
        place = places.get(LINES[line].casefold(), places.get(dimension.casefold()))
        if place is not None:
            passed = lines[line][row[scores.scored(place)]]
            agreement = check_agreement(scores.ratings(place), passed=passed)
            found.append(Calibration(LINES[line], scores.dimensions[place], agreement))
    return found


@lru_cache(maxsize=2)
def _lines(study_id: int, stamp: object) -> tuple[Ints, dict[str, Floats]]:
    """The scored items in rising order, and their lines. A last entry stands for all others."""
    items, table = lines_of(Output.objects.filter(items__population=study_id), "items")
    order = np.argsort(items)
    lines = {line: np.append(table[order, place], np.nan) for place, line in enumerate(LINES)}
    return np.append(items[order], np.iinfo(np.int64).max), lines
