import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path

from scoring.db import batches, exclusive
from scoring.errors import BadInput
from scoring.formats.rubrics import Dimension, Level, RubricSpec, rubric_from_yaml
from scoring.names import clean_name
from scoring.ratings.models import Rubric
from scoring.runs.models import Output

BUILT_IN = {"svg": "default_rubric.yaml", "text": "text_rubric.yaml"}  # By the kind of case.


@exclusive()
def save_rubric(spec: RubricSpec, *, by: str = "", inferred: bool = False) -> Rubric:
    """The next version under the spec's name, or the newest one if nothing differs."""
    name = spec.name if inferred else clean_name(spec.name, "rubric")
    newest = Rubric.objects.filter(name=name).order_by("-number").first()
    if newest and newest.spec == spec:
        return newest
    return Rubric.objects.create(
        name=name,
        number=newest.number + 1 if newest else 1,
        definition=json.dumps(asdict(spec)),
        inferred=inferred,
        created_by=by,
    )


def default_rubric(kind: str = "svg") -> Rubric:
    """The newest version of a built-in rubric. The first use stores all, so lists offer them."""
    stored = {
        each: Rubric.objects.filter(name=spec.name).order_by("-number").first() or save_rubric(spec)
        for each, spec in _built_in().items()
    }
    return stored[kind]


@cache
def _built_in() -> dict[str, RubricSpec]:
    folder = Path(__file__).parent
    return {kind: rubric_from_yaml((folder / name).read_bytes()) for kind, name in BUILT_IN.items()}


def rubric_for(output_ids: Iterable[int]) -> Rubric:
    """The built-in rubric for texts if the outputs are all texts, and else that for drawings."""
    kind = "svg"
    for batch in batches(output_ids):
        if Output.objects.filter(pk__in=batch).exclude(case__kind="text").exists():
            return default_rubric()
        kind = "text"
    return default_rubric(kind)


def find_rubric(reference: str) -> Rubric:
    """`NAME` is the newest version; `NAME@2` says which."""
    default_rubric()
    rubrics = Rubric.objects.filter(inferred=False).order_by("number")
    known = {key: r for r in rubrics for key in (r.name, f"{r.name}@{r.number}")}
    if reference not in known:
        raise BadInput(f"There is no rubric “{reference}”. Rubrics: {', '.join(known)}.")
    return known[reference]


def inferred_spec(name: str, dimensions: Iterable[str], scale: Iterable[int]) -> RubricSpec:
    """A rubric for ratings that come with nothing but their dimensions and scores."""
    levels = tuple(Level(score=score, label=str(score)) for score in scale)
    return RubricSpec(
        name=name, dimensions=tuple(Dimension(name=d, levels=levels) for d in dimensions)
    )


def examples_in(spec: RubricSpec) -> set[int]:
    """The outputs that the rubric shows with their level, which therefore can't be rated blind."""
    return {level.example for d in spec.dimensions for level in d.levels if level.example}
