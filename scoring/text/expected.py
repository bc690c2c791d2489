"""A text case's right answer in words, for a rater who can't be expected to know it."""

import json
from typing import Any

TITLES = {
    "exact": "Expected answer",
    "choice": "Expected choice",
    "number": "Expected number",
    "contains": "Expected to contain",
    "fields": "Expected fields",
    "tool_call": "Expected tool call",
}


def expected_in_words(expect: dict[str, Any]) -> list[str]:
    """A pattern or a schema names no answer, and is left to its check."""
    return [f"{title}: {_said(key, expect[key])}" for key, title in TITLES.items() if key in expect]


def _said(key: str, value: Any) -> str:
    if key == "choice" and isinstance(value, dict):
        value = value["answer"]
    elif key == "number" and isinstance(value, dict):
        slack = value.get("tolerance")
        return f"{value['value']} ± {slack}" if slack else str(value["value"])
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
