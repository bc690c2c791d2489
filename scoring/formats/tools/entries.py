"""What every tool's file comes down to: replies, and the marks that they were given."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec

from scoring.errors import BadInput
from scoring.formats import cells, limits

T = TypeVar("T")


@dataclass(frozen=True)
class Mark:
    rater: str
    rater_kind: str
    dimension: str
    score: float
    comment: str = ""
    passed: bool | None = None  # The tool's own reading of a score that is a fraction.
    overrides: bool = False  # A person's correction, made in sight of the model and its score.
    blind: bool = True


@dataclass(frozen=True)
class Entry:
    row: int
    fields: dict[str, Any]  # Columns of a table of outputs. Without `output`, the file lacks it.
    marks: list[Mark] = field(default_factory=list)


def shaped(record: object, shape: type[T], row: int | None = None) -> T:
    try:
        return msgspec.convert(record, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause = f"This is not as the tool writes it: {cells.storable(str(error))}."
        raise BadInput(cause, row=row) from None


def tags_in(values: dict[str, Any] | None) -> dict[str, Any]:
    """The short, plain values among a tool's free-form ones."""
    return {
        key: value
        for key, value in (values or {}).items()
        if key[:1].isalnum()
        and isinstance(value, str | int | float)
        and value == value
        and len(key) <= limits.NAME_LENGTH >= len(str(value))
    }


def text_in(content: object) -> str:
    """A message's text. Its reasoning and pictures are no part of that."""
    if not isinstance(content, list):
        return cells.as_text(content)
    parts = (part.get("text") if isinstance(part, dict) else part for part in content)
    return "\n".join(part for part in parts if isinstance(part, str))


def prompt_in(messages: object) -> str:
    """A prompt as it is; of a chat, the user's one message or else the whole exchange."""
    if not isinstance(messages, list):
        return cells.as_text(messages)
    turns = [
        (message.get("role"), text_in(message.get("content")))
        for message in messages
        if isinstance(message, dict) and message.get("role") not in ("system", "developer")
    ]
    return turns[0][1] if len(turns) == 1 else "\n\n".join(f"{who}: {said}" for who, said in turns)
