"""The shape of `expect`. Only `expect.clean_expect` imports this, when it has one to check."""

import json
import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    WrapValidator,
    model_serializer,
    model_validator,
)

from scoring.errors import BadInput
from scoring.formats import limits
from scoring.formats.cells import as_text, quoted
from scoring.text import patterns


def _listed(value: object) -> object:
    """Take a box as SVG writes it too: "0 0 800 600"."""
    if isinstance(value, str):
        return [float(word) for word in value.replace(",", " ").split()]
    return value


def _box(box: list[float]) -> list[float]:
    if len(box) != 4 or min(box[2:]) <= 0:
        raise ValueError("Write [x, y, width, height], with a width and a height above 0")
    return box


def _range(ends: list[float]) -> list[float]:
    if len(ends) != 2 or not 0 <= ends[0] <= ends[1]:
        raise ValueError("Write [lowest, highest], neither below 0")
    return ends


def _pair(names: list[str]) -> list[str]:
    if len(names) != 2 or names[0] == names[1]:
        raise ValueError("Write two different parts: [in front, behind]")
    return names


def _picture(reference: str) -> str:
    if not reference.startswith("data:image/") and not re.search(r"<(\w+:)?svg\b", reference):
        raise ValueError("Give an SVG, or an image's data URI")
    return reference


def _pattern(pattern: str) -> str:
    patterns.compiled(pattern)
    return pattern


def _schema(schema: dict[str, Any]) -> dict[str, Any]:
    from scoring.text.schemas import validator_for  # jsonschema is slow to import.

    validator_for(json.dumps(schema))
    return schema


def _letter(answer: str) -> str:
    if not re.fullmatch(r"\(?[A-Za-z][.)]?", answer.strip()):
        raise ValueError('Write the right option\'s letter, such as "B". For words, use exact')
    return answer.strip().strip("().").upper()


def _phrase(phrase: str) -> str:
    if not phrase.strip():
        raise ValueError("Every reply contains an empty phrase. Write some text")
    return phrase


def _unrounded(value: object, as_float: Callable[[object], float]) -> object:
    """A float would round a long integer."""
    checked = as_float(value)
    return value if isinstance(value, int) else checked


def _short_form(key: str) -> BeforeValidator:
    """Take "B" for {"answer": "B"}."""
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


def _direction(value: object) -> object:
    """Take "Top left" for "top-left"."""
    return re.sub(r"[\s_-]+", "-", value.strip().lower()) if isinstance(value, str) else value


def _one_or_many(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _number_as_text(value: object) -> object:
    return as_text(value) if isinstance(value, int | float) else value


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.NAME_LENGTH)
]
Answer = Annotated[str, BeforeValidator(_number_as_text)]
Phrase = Annotated[Answer, AfterValidator(_phrase)]
Box = Annotated[list[Number], BeforeValidator(_listed), AfterValidator(_box)]
Side = Literal[
    "top-left", "top", "top-right", "left", "right", "bottom-left", "bottom", "bottom-right"
]


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        """Refuse a misspelt key, which would switch its check off unseen."""
        if not isinstance(given, dict):
            raise ValueError(f"Write an object with the keys {', '.join(cls.model_fields)}")
        for key in sorted(given.keys() - cls.model_fields.keys()):
            close = get_close_matches(key[:60].lower(), cls.model_fields, 1)
            hint = f'Is it "{close[0]}"?' if close else f"Use {', '.join(cls.model_fields)}."
            raise ValueError(f"{quoted(key)} is not a known key. {hint}")
        return given


class Part(Shape):
    name: Name
    box: Box | None = None
    weight: Annotated[Number, Field(ge=0)] | None = None
    aspect: Annotated[list[Number], AfterValidator(_range)] | None = None


class Anchor(Shape):
    part: Name
    region: Annotated[Literal[Side, "center"], BeforeValidator(_direction)]


class Choice(Shape):
    answer: Annotated[Answer, AfterValidator(_letter)]
    options: Annotated[list[Answer], Field(min_length=2, max_length=26)] | None = None

    @model_validator(mode="after")
    def _answer_is_an_option(self) -> "Choice":
        if self.options and ord(self.answer) - ord("A") >= len(self.options):
            raise ValueError(f"There is no option {self.answer} among {len(self.options)}")
        return self

    @model_serializer
    def _shortest(self) -> Any:
        return {"answer": self.answer, "options": self.options} if self.options else self.answer


class Amount(Shape):
    value: Annotated[Number, WrapValidator(_unrounded)]
    tolerance: Annotated[Number, Field(ge=0)] = 0

    @model_serializer
    def _shortest(self) -> Any:
        return {"value": self.value, "tolerance": self.tolerance} if self.tolerance else self.value


class ToolCall(Shape):
    name: Name
    arguments: dict[str, Any] | None = None


class Expect(Shape):
    viewbox: Box | None = None
    parts: list[Part] | None = None
    anchor: Anchor | None = None
    in_front: list[Annotated[list[Name], AfterValidator(_pair)]] | None = None
    light: Annotated[Side, BeforeValidator(_direction)] | None = None
    reference: Annotated[str, AfterValidator(_picture)] | None = None
    basis: str | None = None

    exact: Answer | None = None
    choice: Annotated[Choice, _short_form("answer")] | None = None
    number: Annotated[Amount, _short_form("value")] | None = None
    contains: Annotated[list[Phrase], BeforeValidator(_one_or_many)] | None = None
    pattern: Annotated[str, AfterValidator(_pattern)] | None = None
    json_schema: Annotated[dict[str, Any], AfterValidator(_schema)] | None = None
    fields: Annotated[dict[str, Any], Field(min_length=1)] | None = None
    tool_call: Annotated[ToolCall, _short_form("name")] | None = None


def validate(given: dict[str, Any]) -> dict[str, Any]:
    """Give the expectations without the keys that ask for nothing."""
    # An empty `exact` does ask for something: an empty reply.
    given = {k: None if v in ("", []) and k != "exact" else v for k, v in given.items()}
    try:
        return Expect.model_validate(given).model_dump(exclude_none=True)
    except ValidationError as error:
        fault = error.errors()[0]
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        stop = "" if cause.endswith((".", "?")) else "."
        raise BadInput(f"expect{''.join(steps)}: {cause}{stop}") from None
