"""When ratings make an output a failure."""

from collections.abc import Sequence
from typing import NamedTuple

from scoring.formats.rubrics import RubricSpec


class Opinion(NamedTuple):
    rater: str
    is_judge: bool
    scores: Sequence[int | None]
    flagged: bool = False
    comment: str = ""


class Cause(NamedTuple):
    kind: str
    subject: str = ""
    detail: str = ""
    passing_level: int | None = None


def causes(opinions: Sequence[Opinion], rubric: RubricSpec, overlap: int) -> set[Cause]:
    people = [opinion for opinion in opinions if not opinion.is_judge]
    found = set()
    if flags := [opinion for opinion in people if opinion.flagged]:
        found.add(Cause("flag", detail="; ".join(f.comment for f in flags if f.comment)))
    lowest, passing = rubric.scale[:2]
    for place, dimension in enumerate(rubric.dimensions):
        low = [opinion.rater for opinion in people or opinions if opinion.scores[place] == lowest]
        if not (low and dimension.counts_as_failure):
            continue
        if not people:
            detail = f"{', '.join(sorted(low))} gave {lowest}"
            found.add(Cause("suspected", dimension.name, detail, passing))
        elif len(people) >= overlap and 2 * len(low) > len(people):
            detail = f"{len(low)} of {len(people)} gave {lowest}"
            found.add(Cause("lowest", dimension.name, detail, passing))
    return found
