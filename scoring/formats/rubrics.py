"""A rubric as plain values, and as YAML. Web workers import this, so it stays light."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar, cast

from scoring.errors import BadInput
from scoring.formats import cells, limits

T = TypeVar("T")
Weights = Literal["none", "linear", "quadratic"]

MAX_DIMENSIONS = 20
MAX_LEVELS = 10


@dataclass(frozen=True)
class Level:
    score: int
    label: str
    description: str = ""
    example: int | None = None  # An output's id, which means nothing outside its workspace.


@dataclass(frozen=True)
class Dimension:
    name: str
    summary: str = ""
    levels: tuple[Level, ...] = ()
    counts_as_failure: bool = True


@dataclass(frozen=True)
class RubricSpec:
    name: str
    dimensions: tuple[Dimension, ...]
    weights: Weights = "none"
    threshold: float = 0.6

    @property
    def scale(self) -> tuple[int, ...]:
        return _scale(self.dimensions[0])


def parse_rubric(data: object) -> RubricSpec:
    """Check plain data, such as `dataclasses.asdict` gives. Numbers may be given as text."""
    with cells.within("The rubric"):
        given = _Keys(data, RubricSpec)
        name = given.read("name", cells.name)
        weights = given.read("weights", cells.one_of("none", "linear", "quadratic", default="none"))
        threshold = given.read("threshold", _threshold)
        listed = given.items("dimensions", 1, MAX_DIMENSIONS)
    dimensions: dict[str, Dimension] = {}
    for place, each in enumerate(listed, 1):
        with cells.within(f"Dimension {_title(each, place)}"):
            dimension = _dimension(each)
            if dimensions.setdefault(cells.name_key(dimension.name), dimension) is not dimension:
                raise BadInput("name: Another dimension has this name.")
            first = next(iter(dimensions.values()))
            if _scale(dimension) != _scale(first):
                raise BadInput(
                    f"levels: The scores are {list(_scale(dimension))}, but those of "
                    f'"{first.name}" are {list(_scale(first))}. All dimensions share one scale.'
                )
    return RubricSpec(name, tuple(dimensions.values()), cast(Weights, weights), threshold)


def rubric_from_yaml(data: bytes) -> RubricSpec:
    from scoring.formats.yaml_text import load

    limits.check_size("The rubric", len(data), limits.RUBRIC_BYTES)
    if not (loaded := load(data)):
        raise BadInput("The file is empty.")
    return parse_rubric(_portable(parse_rubric(loaded)))  # Drops any examples.


def rubric_to_yaml(spec: RubricSpec) -> str:
    from scoring.formats.yaml_text import dump

    return (
        "# weights: none, linear or quadratic; the kappa that the audit holds to the threshold.\n"
        "# counts_as_failure: whether the lowest level puts an output in the failure queue.\n"
        + dump(_portable(spec)).replace("\n- name:", "\n\n- name:")
    )


def _portable(spec: RubricSpec) -> dict[str, Any]:
    """Give a rubric as plain data, without its examples and in the order that reads best."""
    dimensions = [
        {
            "name": dimension.name,
            "summary": dimension.summary,
            "counts_as_failure": dimension.counts_as_failure,
            "levels": [
                {"score": level.score, "label": level.label, "description": level.description}
                for level in dimension.levels
            ],
        }
        for dimension in spec.dimensions
    ]
    return {
        "name": spec.name,
        "weights": spec.weights,
        "threshold": spec.threshold,
        "dimensions": dimensions,
    }


def _dimension(data: object) -> Dimension:
    given = _Keys(data, Dimension)
    name = given.read("name", cells.name)
    levels: dict[int, Level] = {}
    for place, each in enumerate(given.items("levels", 2, MAX_LEVELS), 1):
        with cells.within(f"level {place} in the list"):
            level = _level(each)
            if levels.setdefault(level.score, level) is not level:
                raise BadInput(f"score: Another level has the score {level.score}.")
    return Dimension(
        name=name,
        summary=given.read("summary", cells.prose),
        levels=tuple(levels[score] for score in sorted(levels)),
        counts_as_failure=given.read("counts_as_failure", cells.boolean(default=True)),
    )


def _level(data: object) -> Level:
    given = _Keys(data, Level)
    score = given.read("score", cells.score)
    if score is None:
        raise BadInput("score: A whole number is needed here.")
    return Level(
        score=score,
        label=given.read("label", cells.name),
        description=given.read("description", cells.prose),
        example=given.read("example", lambda cell: cells.whole_number(cell, high=2**53)),
    )


def _threshold(cell: str) -> float:
    found = cells.number(cell)
    if found is not None and not 0 < found < 1:
        raise BadInput(f"{cells.quoted(cell)} is not above 0 and below 1.")
    return found or RubricSpec.threshold


def _scale(dimension: Dimension) -> tuple[int, ...]:
    return tuple(level.score for level in dimension.levels)


def _title(data: object, place: int) -> str:
    name = data.get("name") if isinstance(data, Mapping) else None
    return cells.quoted(name) if isinstance(name, str) and name.strip() else str(place)


class _Keys:
    """A mapping whose keys are the fields of a dataclass, in any letter case or spacing."""

    def __init__(self, data: object, shape: type) -> None:
        known = {cells.folded(field.name): field.name for field in fields(shape)}
        listed = ", ".join(known.values())
        if not isinstance(data, Mapping):
            raise BadInput(f"This must be a mapping with the keys {listed}.")
        pairs = []
        for key, value in data.items():
            if not (name := known.get(cells.folded(str(key)))):
                raise BadInput(f"{cells.quoted(str(key))} is not a known key. Use {listed}.")
            pairs.append((name, value))
        self._values = cells.unique_keys(pairs)

    def read(self, key: str, parse: Callable[[str], T]) -> T:
        value = self._values.get(key)
        with cells.within(key):
            if not isinstance(value, str | int | float | None):
                raise BadInput("This must be one value. If it is text, put it in quotes.")
            return parse(cells.as_text(value))

    def items(self, key: str, fewest: int, most: int) -> Sequence[object]:
        value = self._values.get(key)
        if not isinstance(value, list | tuple) or not fewest <= len(value) <= most:
            raise BadInput(f"{key}: This must be a list of {fewest} to {most} {key}.")
        return value
