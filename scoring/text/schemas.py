"""JSON Schema, with a time limit and without any way to fetch a reference."""

import json
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError, validators
from jsonschema.exceptions import SchemaError, UnknownType, best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from scoring.formats.cells import quoted, storable
from scoring.text import patterns
from scoring.text.json_values import identity, json_values, shown
from scoring.text.result import Result, Undecided

SECONDS = 2.0

# Named, since the rest would come and go with whatever else is installed.
_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
_deadline: ContextVar[float] = ContextVar("deadline")

Errors = Iterator[ValidationError]


def check_schema(text: str, schema: dict[str, Any]) -> Result:
    values = json_values(text)
    if not values:
        return Result(False, "The reply holds no JSON.")
    _deadline.set(time.thread_time() + SECONDS)
    try:
        validator = validator_for(json.dumps(schema))
        errors = (error for value in values for error in validator.iter_errors(value))
        first = next(errors, None)
    except (ValueError, ArithmeticError, Unresolvable, UnknownType) as error:
        raise Undecided(f"The schema can't be applied: {quoted(str(error))}.") from None
    if first is None:
        return Result(True, "The JSON fits the schema.")
    fault = best_match([first])
    return Result(False, storable(f"At {fault.json_path[:100]}: {fault.message[-200:]}."))


@lru_cache(maxsize=256)
def validator_for(schema_json: str) -> Any:
    """Raises ValueError, with the cause, for a schema that can't be used."""
    schema = json.loads(schema_json)
    if not isinstance(schema.get("$schema", ""), str):
        raise ValueError("$schema must be text")
    draft = validators.validator_for(schema, default=Draft202012Validator)
    if '"patternProperties"' in schema_json and '"unevaluatedProperties"' in schema_json:
        # jsonschema would run these patterns itself, with no time limit.
        raise ValueError(
            "Use additionalProperties with patternProperties, not unevaluatedProperties"
        )
    _check_shape(draft, schema)
    _prepare(draft, schema)
    return _with_limits(draft)(schema, registry=Registry(), format_checker=_FORMATS)


def _check_shape(draft: Any, schema: Any) -> None:
    try:
        draft.check_schema(schema, format_checker=None)
    except SchemaError as error:
        raise ValueError(
            f"This is not a JSON Schema, at {error.json_path}: {error.message[-200:]}"
        ) from None


def _prepare(draft: Any, schema: dict[str, Any]) -> None:
    """Visit each part that validation can reach, to check its patterns and references."""
    dialect = specification_with(draft.ID_OF(draft.META_SCHEMA))
    waiting = [(schema, Registry().resolver_with_root(dialect.create_resource(schema)))]
    seen = set()
    while waiting:
        part, resolver = waiting.pop()
        if not isinstance(part, dict) or id(part) in seen:
            continue
        seen.add(id(part))
        part.pop("$schema", None)  # On meeting it, jsonschema goes back to its unlimited class.
        for pattern in [part.get("pattern", ""), *part.get("patternProperties", {})]:
            patterns.compiled(pattern)
        for reference in (str(part[key]) for key in ("$ref", "$dynamicRef") if key in part):
            try:
                target = resolver.lookup(reference)
            except (Unresolvable, TypeError):
                cause = "is not in this schema, and nothing is fetched. Put it under $defs"
                raise ValueError(f"The $ref {quoted(reference)} {cause}") from None
            if id(target.contents) not in seen:
                _check_shape(draft, target.contents)
                waiting.append((target.contents, target.resolver))
        for child in dialect.subresources_of(part):
            if isinstance(child, dict):
                waiting.append((child, resolver.in_subresource(dialect.create_resource(child))))


@cache
def _with_limits(draft: Any) -> Any:
    """Replace the keywords that use `re` or take quadratic time, and time all of them."""

    def additional(validator: Any, rule: Any, instance: Any, schema: Any) -> Errors:
        if isinstance(instance, dict):
            matched = [k for p in schema.get("patternProperties", {}) for k in _keys(p, instance)]
            known = {"properties": dict.fromkeys([*schema.get("properties", {}), *matched])}
            yield from draft.VALIDATORS["additionalProperties"](validator, rule, instance, known)

    keywords = draft.VALIDATORS | {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": additional,
        "uniqueItems": _unique_items,
    }
    return validators.extend(draft, {name: _timed(each) for name, each in keywords.items()})


def _timed(keyword: Callable[..., Errors]) -> Callable[..., Errors]:
    def run(*arguments: Any) -> Errors:
        _check_time()
        return keyword(*arguments)

    return run


def _check_time() -> None:
    if time.thread_time() > _deadline.get():
        raise Undecided("The schema takes too long to check. Simplify it.")


def _keys(pattern: str, instance: dict[str, Any]) -> Iterator[str]:
    for key in instance:
        _check_time()
        if patterns.search(pattern, key):
            yield key


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Errors:
    if isinstance(instance, str) and not patterns.search(pattern, instance):
        yield ValidationError(f"{shown(instance)} does not match {quoted(pattern)}")


def _pattern_properties(validator: Any, rules: Any, instance: Any, schema: Any) -> Errors:
    if isinstance(instance, dict):
        for pattern, rule in rules.items():
            for key in _keys(pattern, instance):
                yield from validator.descend(instance[key], rule, path=key)


def _unique_items(validator: Any, wanted: bool, instance: Any, schema: Any) -> Errors:
    if wanted and isinstance(instance, list) and len(set(map(identity, instance))) < len(instance):
        yield ValidationError("The list holds an item twice")
