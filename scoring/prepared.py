"""Queries that are compiled once. Only the review loop needs them.

Building a queryset and its SQL costs Django ten times what SQLite needs to answer it, and a save
with its next item takes some twenty queries.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cache, wraps
from operator import itemgetter
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import (
    FlatValuesListIterable,
    ModelIterable,
    ValuesListIterable,
    get_related_populators,
)

from scoring.db import insert_statement

P = ParamSpec("P")
Row = TypeVar("Row")
# A query is compiled for each length of a list; longer ones run the usual way.
_COMPILED_LENGTHS = {None, 1, 2}


class _Place(Expression):
    """Stands for an argument while a query is compiled."""

    def __init__(self, index: int) -> None:
        super().__init__(output_field=Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Query:
    """A queryset's SQL, and the way from one of its rows to what the queryset would give."""

    def __init__(self, queryset: QuerySet) -> None:
        compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        # Constants are spelled out: bound, they make SQLite plan anew to use a partial index.
        quote = compiler.connection.schema_editor().quote_value
        spelled = ("%s" if isinstance(param, _Place) else quote(param) for param in params)
        self.sql = sql.replace("%%", "%%%%") % tuple(spelled)
        self.places = [param.index for param in params if isinstance(param, _Place)]
        self.converters = compiler.get_converters([column[0] for column in compiler.select])
        makers: Any = {ValuesListIterable: tuple, FlatValuesListIterable: itemgetter(0)}
        kind: Any = queryset._iterable_class
        self.make: Any = _model_maker(compiler) if kind is ModelIterable else makers[kind]

    def rows(self, values: list[Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        bound = [_adapt(values[place], connection) for place in self.places]
        with _cursor(connection) as cursor, connection.wrap_database_errors:
            cursor.execute(self.sql, bound)
            rows = list(map(list, cursor.cursor.fetchall()))
        for row in rows:
            for place, (converters, expression) in self.converters.items():
                for convert in converters:
                    row[place] = convert(row[place], expression, connection)
        return list(map(self.make, rows))


def _model_maker(compiler: Any) -> Callable[[list[Any]], Model]:
    model, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names, own = [compiler.select[n][0].target.attname for n in places], itemgetter(*places)
    related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def make(row: list[Any]) -> Model:
        instance = model.from_db(DEFAULT_DB_ALIAS, names, own(row))
        for populator in related:
            populator.populate(row, instance)
        for name, place in compiler.annotation_col_map.items():
            setattr(instance, name, row[place])
        return instance

    return make


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Turn a function that builds a queryset, of models or a `values_list`, into one giving rows.

    The function may only pass its arguments on to filters, since it runs once, on stand-ins.
    """

    @cache
    def compiled(lengths: tuple[int | None, ...]) -> _Query:
        places = map(_Place, range(1000))
        stand_ins: Any = [
            next(places) if n is None else [next(places) for _ in range(n)] for n in lengths
        ]
        return _Query(build(*stand_ins))  # type: ignore[call-arg]

    @wraps(build)
    def run(*args: P.args, **kwargs: P.kwargs) -> list[Row]:
        lengths = tuple([len(arg) if isinstance(arg, list) else None for arg in args])
        if kwargs or not _COMPILED_LENGTHS.issuperset(lengths):
            return list(build(*args, **kwargs))
        values = [value for arg in args for value in (arg if isinstance(arg, list) else [arg])]
        return compiled(lengths).rows(values)

    return run


def execute(sql: str, *values: Any) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    with _cursor(connection) as cursor:
        cursor.execute(sql, [_adapt(value, connection) for value in values])


def insert(row: Model) -> None:
    """Store a new row without reading its id back."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields, sql = _insert_statement(type(row))
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    with _cursor(connection) as cursor:
        cursor.execute(sql, values)


def _cursor(connection: Any) -> Any:
    cursor = connection.cursor()
    if connection.vendor == "sqlite":
        cursor.cursor.convert_query = _for_sqlite
    return cursor


@cache
def _for_sqlite(sql: str, param_names: None) -> str:
    """Django rewrites the placeholders anew for each query, which takes as long as running it."""
    return sql % (("?",) * sql.replace("%%", "").count("%s"))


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
