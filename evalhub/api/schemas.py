"""Shapes that several operations share."""

from typing import Annotated, Any, Literal

from ninja import Field, Path, Schema
from pydantic import BaseModel, ConfigDict

from scoring.names import MAX_LENGTH

MAX_BATCH = 1000
Id = Annotated[int, Field(ge=1, le=2**53)]
Ids = Annotated[list[Id], Field(min_length=1, max_length=MAX_BATCH)]
PathId = Path[Id]
Name = Annotated[str, Field(min_length=1, max_length=MAX_LENGTH)]
Reference = Annotated[
    str, Field(min_length=1, max_length=MAX_LENGTH + 20, description="NAME, or NAME@VERSION.")
]
Seed = Annotated[int, Field(ge=0, le=2**53)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Dollars = Annotated[float, Field(gt=0, le=10**9)]
Range = Annotated[list[float], Field(min_length=2, max_length=2)]
Note = Annotated[str, Field(max_length=5000)]
TableFormat = Literal["csv", "jsonl"]
Json = dict[str, Any]


class Input(BaseModel):
    """A request's body. A misspelt key or a value of another type is refused, not guessed at."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Changed(Schema):
    count: int


class Forecast(Schema):
    calls: int
    input_tokens: int
    cost_usd: Range | None = Field(description="A range; null without prices.")


def answers_with(*content_types: str) -> Json:
    """For `openapi_extra`, where the answer is a file."""
    content: Json = {each: {} for each in content_types}
    return {"responses": {200: {"description": "The file.", "content": content}}}


def takes_file(description: str) -> Json:
    content = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    return {"requestBody": {"description": description, "required": True, "content": content}}


TABLE = answers_with("text/csv", "application/jsonl")
PICTURE = answers_with("image/*")
