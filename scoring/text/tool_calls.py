"""Tool calls, as providers' APIs and open models write them."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from scoring.errors import BadInput
from scoring.formats.cells import quoted
from scoring.text.json_values import DECODER, identity, json_values, shown
from scoring.text.reply import fenced
from scoring.text.result import Result

Call = tuple[str, Any]  # The tool's name, and its arguments.

_NAMES = ("name", "tool", "tool_name", "function")
_ARGUMENTS = ("arguments", "input", "parameters", "args", "tool_input")
_ENVELOPES = ("tool_calls", "tool_call", "function", "function_call", "functionCall")
_ENVELOPES_OF_MESSAGES = ("choices", "message", "content", "output", "parts")
_TAGGED = re.compile(r"<function=([\w.-]++)>((?:(?!</?function).)*+)</function>", re.DOTALL)
_PARAMETER = re.compile(r"<parameter=([\w.-]++)>([^<]*+)</parameter>")


def check_tool_call(text: str, expected: dict[str, Any]) -> Result:
    calls = calls_in(text)
    wanted = quoted(expected["name"])
    if not calls:
        return Result(False, f"The reply calls no tool. It should call {wanted}.")
    for name, arguments in calls:  # Calling everything in sight must not pass.
        if name != expected["name"]:
            return Result(False, f"The reply calls {quoted(name)}. It should call only {wanted}.")
        if not isinstance(arguments, dict):
            return Result(False, f"The arguments are not a JSON object: {shown(arguments)}.")
        if fault := _difference(arguments, expected.get("arguments", arguments)):
            return Result(False, fault)
    return Result(True, f"The reply calls {wanted} as expected.")


def calls_in(text: str) -> list[Call]:
    return _python_calls(text) or _tagged_calls(text) or list(_json_calls(json_values(text)))


def _difference(given: dict[str, Any], wanted: dict[str, Any]) -> str:
    for key in sorted(given.keys() | wanted.keys()):
        if key not in given or key not in wanted:
            return f"The argument {quoted(key)} is {'not expected' if key in given else 'missing'}."
        if identity(given[key]) != identity(wanted[key]):
            return f"The argument {quoted(key)} is {shown(given[key])}, not {shown(wanted[key])}."
    return ""


def _json_calls(value: Any) -> Iterator[Call]:
    if isinstance(value, list):
        for item in value:
            yield from _json_calls(item)
    elif isinstance(value, dict):
        name = next((value[key] for key in _NAMES if isinstance(value.get(key), str)), None)
        arguments = [value[key] for key in _ARGUMENTS if key in value]
        # A tool's definition has a name and parameters too, but also a description.
        if name and (arguments or len(value) == 1) and "description" not in value:
            yield name, _decoded(arguments[0] or {}) if arguments else {}
        else:
            yield from _json_calls([value.get(key) for key in _ENVELOPES + _ENVELOPES_OF_MESSAGES])


def _decoded(value: Any) -> Any:
    if isinstance(value, str):
        with suppress(ValueError, BadInput):
            return DECODER.decode(value)
    return value


def _tagged_calls(text: str) -> list[Call]:
    """Read <function=name>…</function>, which holds JSON or <parameter=key> elements."""
    calls = []
    for name, body in _TAGGED.findall(text):
        parameters = {key: _decoded(value.strip()) for key, value in _PARAMETER.findall(body)}
        calls.append((name, parameters or _decoded(body.strip() or "{}")))
    return calls


def _python_calls(text: str) -> list[Call]:
    """Read name(key="value"), alone or in a list, where it is the whole reply or a whole block."""
    calls = []
    for code in [body for _, body in fenced(text)] or [text.strip("`")]:
        if len(code) < 20_000 and re.match(r"\[?[\w.]++\(", code):
            with suppress(SyntaxError, ValueError, TypeError, MemoryError):
                tree = ast.parse(code, mode="eval").body
                nodes = tree.elts if isinstance(tree, ast.List) else [tree]
                calls += [_python_call(node) for node in nodes if isinstance(node, ast.Call)]
    return calls


def _python_call(node: ast.Call) -> Call:
    # Without the tool's signature, an argument that has no name is known only by its place.
    values = {f"#{place}": value for place, value in enumerate(node.args, 1)}
    values |= {keyword.arg or "**": keyword.value for keyword in node.keywords}
    return ast.unparse(node.func), {key: ast.literal_eval(value) for key, value in values.items()}
