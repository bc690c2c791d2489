"""Read scene templates, refusing any whose cases would ask for more than their prompts say."""

from functools import lru_cache
from importlib.resources import files
from string import Formatter
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from scoring.errors import BadInput
from scoring.formats import cells, limits, yaml_text
from scoring.probes.layout import Light, Region

SCENE_FIELDS = {
    *("subject", "subject_id", "subject_box", "parts", "pose", "region"),
    *("object", "object_id", "object_box", "layering", "light", "viewbox"),
}
# In place of pydantic's messages that speak of Python.
PLAINER = {
    "extra_forbidden": "no such key",
    "model_type": "expected keys such as phrase and aspect",
    "string_pattern_mismatch": "an id is a letter from a to z, then such letters, digits, - or _",
}


def _wording(*, needs: set[str], allows: set[str]) -> AfterValidator:
    def check(text: str) -> str:
        used = set()
        for _, name, spec, conversion in Formatter().parse(text):
            if name is None:
                continue
            if name not in allows or spec or conversion:
                known = ", ".join(f"{{{field}}}" for field in sorted(allows))
                raise ValueError(f"can't fill {{{name}}} as written; the fields are {known}")
            used.add(name)
        if missing := needs - used:
            raise ValueError(f"must use {{{min(missing)}}}, or it would be scored but not asked")
        return text

    return AfterValidator(check)


def _distinct(choices: Any) -> Any:
    """Two choices that read alike would give one prompt twice."""
    seen = set()
    for choice in choices.values() if isinstance(choices, dict) else choices:
        if repr(choice) in seen:
            raise ValueError(f"{choice!r} is there twice")
        seen.add(repr(choice))
    return choices


T = TypeVar("T")
Choices = Annotated[T, Field(min_length=1), AfterValidator(_distinct)]
Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Side = Annotated[int, Field(ge=100, le=10_000)]
Layering = Literal["in-front", "behind"]


class Thing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    phrase: Phrase
    aspect: float = Field(ge=0.25, le=4)


class Subject(Thing):
    parts: Choices[list[Id]]
    round: list[Id] = []

    @model_validator(mode="after")
    def _round_ones_are_parts(self) -> Self:
        if unknown := set(self.round) - set(self.parts):
            raise ValueError(f'"{min(unknown)}" is under round, but not under parts')
        return self


class Templates(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt: Annotated[Phrase, _wording(needs=SCENE_FIELDS, allows=SCENE_FIELDS)]
    round_part: Annotated[Phrase, _wording(needs={"part"}, allows={"part"})]
    basis: Annotated[Phrase, _wording(needs=set(), allows=SCENE_FIELDS)]
    tags: dict[Phrase, Phrase]
    canvases: Choices[list[tuple[Side, Side]]]
    subjects: dict[Id, Subject] = Field(min_length=1)
    objects: dict[Id, Thing] = Field(min_length=1)
    poses: Choices[dict[Phrase, Phrase]]
    layerings: Choices[dict[Layering, Phrase]]
    regions: Choices[dict[Region, Phrase]]
    lights: Choices[dict[Light, Phrase]]

    @model_validator(mode="after")
    def _ids_are_unique_within_a_scene(self) -> Self:
        for name, subject in self.subjects.items():
            ids = [name, *subject.parts, *self.objects]
            if twice := [each for each in ids if ids.count(each) > 1]:
                raise ValueError(
                    f'subjects.{name}: "{twice[0]}" would be the id of two things in one scene'
                )
        return self


@lru_cache(maxsize=16)
def read_templates(data: bytes | None = None) -> Templates:
    """Each top-level key in `data` replaces the built-in one."""
    keys = _parse(files("scoring.probes").joinpath("templates.yaml").read_bytes())
    if data is not None:
        keys |= _parse(data)
    try:
        return Templates.model_validate(keys)
    except ValidationError as error:
        raise BadInput("Templates: " + "; ".join(map(_explain, error.errors()))) from None


def _parse(data: bytes) -> dict:
    limits.check_size("The file of templates", len(data), limits.RUBRIC_BYTES)
    with cells.within("Templates"):
        keys = yaml_text.load(data)
    if not isinstance(keys, dict):
        raise BadInput('Templates: expected YAML with keys such as "subjects" and "poses".')
    return keys


def _explain(mistake: Any) -> str:
    key = ".".join(str(step) for step in mistake["loc"] if step != "[key]")
    cause = PLAINER.get(mistake["type"], mistake["msg"].removeprefix("Value error, "))
    return f"{key}: {cause}" if key else cause
