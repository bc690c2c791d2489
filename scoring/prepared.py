"""Queries that are compiled once. Only the review loop needs them.

Building a queryset and its SQL costs Django ten times what SQLite needs to answer it, and a save
with its next item takes some twenty queries.
"""

from collections.abc import Callable
from copy import copy
from datetime import datetime
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet

from scoring.db import insert_statement

P = ParamSpec("P")
Row = TypeVar("Row")
LONGEST_LIST = 2  # A query is compiled for each length of a list; longer ones run the usual way.


class _Place(Expression):
    """Stands for an argument while a query is compiled."""

    def __init__(self, index: int) -> None:
        super().__init__(output_field=Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Turn a function that builds a queryset into one that gives its rows.

    The function may only pass its arguments on to filters, since it runs once, on stand-ins.
    """

    @cache
    def compiled(lengths: tuple[int | None, ...]) -> tuple[Any, Any, str, tuple[Any, ...]]:
        places = map(_Place, range(1000))
        stand_ins: Any = [
            next(places) if n is None else [next(places) for _ in range(n)] for n in lengths
        ]
        queryset = build(*stand_ins)  # type: ignore[call-arg]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        converters = compiler.get_converters([column[0] for column in compiler.select])
        compiler.get_converters = lambda expressions: converters
        return queryset, compiler, sql, tuple(params)

    @wraps(build)
    def run(*args: P.args, **kwargs: P.kwargs) -> list[Row]:
        lengths = tuple(len(arg) if isinstance(arg, list) else None for arg in args)
        if kwargs or any(n is not None and not 0 < n <= LONGEST_LIST for n in lengths):
            return list(build(*args, **kwargs))
        template, compiler, sql, params = compiled(lengths)
        connection = connections[DEFAULT_DB_ALIAS]
        values = [value for arg in args for value in (arg if isinstance(arg, list) else [arg])]
        bound = [
            _adapt(values[p.index], connection) if isinstance(p, _Place) else p for p in params
        ]
        # Copies, since threads share the originals. Django then reads the rows as it always does.
        compiler, query = copy(compiler), copy(template.query)
        compiler.connection, compiler.as_sql = connection, lambda: (sql, bound)
        query.get_compiler = lambda *_, **__: compiler
        queryset = object.__new__(type(template))
        vars(queryset).update(vars(template), _query=query, _db=DEFAULT_DB_ALIAS)
        return list(queryset)

    return run


def execute(sql: str, *values: Any) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        cursor.execute(sql, [_adapt(value, connection) for value in values])


def insert(row: Model) -> None:
    """Store a new row without reading its id back."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields, sql = _insert_statement(type(row))
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(sql, values)


@cache
def _insert_statement(model: Any) -> tuple[list[Any], str]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    return fields, insert_statement(model, fields)


def _adapt(value: Any, connection: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    if isinstance(value, UUID) and not connection.features.has_native_uuid_field:
        return value.hex
    return value
