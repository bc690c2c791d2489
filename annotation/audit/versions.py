"""Kappa under each version of a rubric, study by study. Versions are never pooled."""

from dataclasses import dataclass

from annotation.audit.findings import Row
from annotation.audit.loading import findings_of
from annotation.studies.models import Study

MOST_STUDIES = 6


@dataclass(frozen=True)
class History:
    studies: list[Study]  # Oldest version first.
    dimensions: dict[str, list[Row | None]]  # For each study, where its version has the dimension.


def by_version(study: Study, judge: str | None) -> History:
    """The study, those it revises or is revised by, and the newest others under the same rubric."""
    related = Study.objects.filter(kind=Study.Kind.RATINGS).select_related("population__rubric")
    kin = related.filter(pk__in=[study.pk, study.revises_id or 0]) | related.filter(revises=study)
    others = related.filter(population__rubric__name=study.rubric.name).order_by("-pk")
    chosen = list(dict.fromkeys([*kin, *others[:MOST_STUDIES]]))[:MOST_STUDIES]
    chosen.sort(key=lambda each: (each.rubric.pk, each.pk))
    rows = [{row.name: row for row in findings_of(each).rows(judge)} for each in chosen]
    names = dict.fromkeys(name for of_study in reversed(rows) for name in of_study)
    return History(chosen, {name: [of_study.get(name) for of_study in rows] for name in names})
