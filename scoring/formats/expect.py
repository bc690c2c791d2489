"""A case's `expect` and `tags`."""

from typing import Any

from scoring.errors import BadInput
from scoring.formats import cells

TEXT_CHECKS = frozenset(
    ("exact", "choice", "number", "contains", "pattern", "json_schema", "fields", "tool_call")
)


def clean_expect(value: object) -> dict[str, Any]:
    """Check expectations, given as data or JSON text. Equal ones come back in one equal form."""
    given = _json_object(value, example='{"viewbox": [0, 0, 800, 600]}')
    if not given:
        return {}
    from scoring.formats.expect_schema import validate  # pydantic is slow to import.

    return cells.json_value(validate(given))


def kind_of(expect: dict[str, Any]) -> str:
    return "svg" if TEXT_CHECKS.isdisjoint(expect) else "text"


def clean_tags(value: object) -> dict[str, str]:
    """Check tags, given as data or JSON text. Numbers become text, and a null is no tag."""
    tags = []
    for key, item in _json_object(value, example='{"topic": "animals"}').items():
        with cells.within(f"The tag {cells.quoted(key)}"):
            if isinstance(item, dict | list):
                raise BadInput("This must be text, not a list or an object.")
            if item is not None:
                tags.append((cells.name(key), cells.as_text(item).strip()))
    return cells.unique_keys(sorted(tags))


def _json_object(value: object, example: str) -> dict[str, Any]:
    found = cells.json_value(value)
    if found is None or found == []:
        return {}
    if not isinstance(found, dict):
        raise BadInput(f"This must be a JSON object, such as {example}.")
    return found
