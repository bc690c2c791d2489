"""Ways to group a study's ratings: by model, by output size, by tag and by when they were given."""

import json
from datetime import date, timedelta

import numpy as np

from annotation.audit.reading import StudyRatings
from annotation.audit.scores import MOST_GROUPS, Facet, codes
from scoring.stats.estimates import Ints, Mask, renumber

MOST_WEEKS = 16


def facets_of(ratings: StudyRatings, counted: Mask) -> dict[str, Facet]:
    """Of the counted ratings. They must have been read with details."""
    if not counted.any():
        return {}
    facets = {"model": Facet.of(ratings["model"][counted].tolist())}
    if ratings["size"].all():
        facets["output size"] = _thirds(ratings["size"][counted])
    texts = ratings["tags"].tolist()
    tag_sets, tag_set = list(map(json.loads, dict.fromkeys(texts))), codes(texts)[counted]
    for key in sorted({key for tags in tag_sets for key in tags}):
        values = [tags.get(key, "") for tags in tag_sets]
        if 1 < len(set(values) - {""}) <= MOST_GROUPS:
            facets[f"tag {key}"] = Facet.of(values).take(tag_set)
    return facets | {"time": _periods(ratings["time"][counted])}


def _thirds(size: Ints) -> Facet:
    small, large = np.quantile(size, [1 / 3, 2 / 3])
    bands = [f"1: to {small / 1000:.1f} kB", f"2: to {large / 1000:.1f} kB", "3: larger"]
    return Facet(bands, np.searchsorted([small, large], size))


def _periods(times: Ints) -> Facet:
    """Days for a short study, weeks for a longer one, months for a very long one."""
    since_1970 = times // (timedelta(days=1) // timedelta(microseconds=1))
    days = [date(1970, 1, 1) + timedelta(n) for n in sorted(set(since_1970.tolist()))]
    if days[-1] - days[0] > timedelta(weeks=MOST_WEEKS):
        names = [f"{day:%Y-%m}" for day in days]
    elif days[-1] - days[0] > timedelta(weeks=2):
        names = [f"week of {day - timedelta(day.weekday())}" for day in days]
    else:
        names = [str(day) for day in days]
    return Facet.of(names).take(renumber(since_1970))
