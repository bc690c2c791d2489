"""People calibrate the checks too: each scorecard line against the dimension that it matches."""

from dataclasses import dataclass

import numpy as np

from annotation.audit.scores import Scores
from annotation.studies.models import Study
from scoring.stats.breakdown import check_agreement
from scoring.stats.tables import Agreement
from scoring.svg.scorecard.card import LINES, SCORER_VERSION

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
    items = study.population.items.filter(output__scorecard__scorer_version=SCORER_VERSION)
    rows = items.values_list("pk", *(f"output__scorecard__{line}" for line in MATCHES))
    by_item = {pk: passed for pk, *passed in rows.iterator(chunk_size=5000)}
    unknown = [None] * len(MATCHES)
    table = np.array([by_item.get(item, unknown) for item in scores.item.tolist()], dtype=float)
    places = {name.casefold(): place for place, name in enumerate(scores.dimensions)}
    found = []
    for column, (line, dimension) in enumerate(MATCHES.items()):
        place = places.get(LINES[line].casefold(), places.get(dimension.casefold()))
        if place is not None and len(table):
            passed = table[scores.scored(place), column]
            measured = ~np.isnan(passed)
            ratings = scores.ratings(place).where(measured)
            agreement = check_agreement(ratings, failed=passed[measured] == 0)
            found.append(Calibration(LINES[line], scores.dimensions[place], agreement))
    return found
