"""The names of a study's models. One snapshot, asked in two ways, is two of them."""

from collections.abc import Iterable

from annotation.studies.models import Study
from scoring.runs.models import Run


def names_by_run(study: Study, runs: Iterable[int]) -> dict[int, str]:
    """The first way keeps the snapshot's name, since files and votes may hold it."""
    items = study.population.items.filter(gold=False)
    names = dict(items.values_list("output__run", "model").distinct())
    found = Run.objects.filter(pk__in=[*names, *runs]).order_by("pk")
    ways = {run: run.way for run in found}
    by_way = {way: names[run.pk] for run, way in ways.items() if run.pk in names}
    for run, way in ways.items():
        if way not in by_way:
            plain = [run.model, *([f"{run.model} ({run.template})"] if run.template else [])]
            free = (name for name in plain if name not in by_way.values())
            by_way[way] = next(free, f"{run.model} (run {run.pk})")
    return {run.pk: by_way[way] for run, way in ways.items()}
