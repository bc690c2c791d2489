"""Run a case's text checks on a reply."""

from collections.abc import Callable
from typing import Any

from scoring.text.choices import check_choice
from scoring.text.fields import check_fields
from scoring.text.numbers import check_number
from scoring.text.reply import without_thinking
from scoring.text.result import Result, Undecided
from scoring.text.tool_calls import check_tool_call
from scoring.text.words import check_contains, check_exact, check_pattern

__all__ = ["Result", "check_text"]


def _check_schema(text: str, schema: dict[str, Any]) -> Result:
    from scoring.text.schemas import check_schema  # jsonschema is slow to import.

    return check_schema(text, schema)


_CHECKS: dict[str, Callable[[str, Any], Result]] = {
    "exact": check_exact,
    "choice": check_choice,
    "number": check_number,
    "contains": check_contains,
    "pattern": check_pattern,
    "json_schema": _check_schema,
    "fields": check_fields,
    "tool_call": check_tool_call,
}


def check_text(reply: str, expect: dict[str, Any]) -> dict[str, Result]:
    """Give a result for each text check in `expect`, which `clean_expect` has passed."""
    results = {}
    for name, check in _CHECKS.items():
        if name in expect:
            try:
                results[name] = check(without_thinking(reply), expect[name])
            except Undecided as reason:
                results[name] = Result(False, str(reason))
            except RecursionError:
                results[name] = Result(False, "The reply or the check is nested too deeply.")
    return results
