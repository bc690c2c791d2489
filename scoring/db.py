"""Writing quickly and one at a time, on any database."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice, repeat
from pathlib import Path
from typing import Any, TypeVar

from django.db import connection, models, transaction
from django.db.backends.signals import connection_created
from django.dispatch import receiver

T = TypeVar("T")
WRITER_LOCK = 0x6576616C  # Any number would do, if every process uses the same.
BULK_PAGES = {"cache_size": 10_000, "wal_autocheckpoint": 16_000}
_flush = getattr(os, "fdatasync", os.fsync)


@receiver(connection_created)
def _turn_off_jit(connection: Any, **_: Any) -> None:
    """PostgreSQL takes longer to compile a query than to run any of ours."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET jit = off")


@contextmanager
def exclusive() -> Iterator[None]:
    """A transaction that no other such transaction overlaps.

    SQLite's IMMEDIATE transactions are that already. PostgreSQL gets one advisory lock, which
    makes the two behave alike and leaves no order of row locks to get wrong.
    """
    with _synced_afterwards(), transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [WRITER_LOCK])
        yield


@contextmanager
def _synced_afterwards() -> Iterator[None]:
    """Wait for the disk after giving up SQLite's lock, so that the next writer works meanwhile.

    FULL differs from NORMAL only by syncing the log at each commit, which is done here instead.
    So when this returns, the commit survives a power cut all the same.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    _pragma("synchronous = NORMAL")
    try:
        yield
    finally:
        _pragma("synchronous = FULL")
    with _log_of(connection.settings_dict["NAME"]).open("rb+", buffering=0) as log:
        _flush(log.fileno())


@cache
def _log_of(database: str | Path) -> Path:
    return Path(f"{Path(database).resolve()}-wal")


@contextmanager
def in_bulk() -> Iterator[None]:
    """For a large import: SQLite keeps its indexes in memory, and copies its log less often."""
    wanted = BULK_PAGES if connection.vendor == "sqlite" else {}
    usual = {name: _pragma(name)[0] for name in wanted}
    try:
        for name, pages in wanted.items():
            _pragma(f"{name} = {pages}")
        yield
    finally:
        for name, pages in usual.items():
            _pragma(f"{name} = {pages}")


def _pragma(statement: str) -> Any:
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {statement}").fetchone()


def batches(values: Iterable[T], size: int = 900) -> Iterator[list[T]]:
    """Lists short enough to be the parameters of one query."""
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_statement(model: type[models.Model], fields: Sequence[Any]) -> str:
    return f"INSERT INTO {_columns(model, fields)} VALUES ({', '.join(['%s'] * len(fields))})"


def _columns(model: type[models.Model], fields: Sequence[Any]) -> str:
    quote = connection.ops.quote_name
    return f"{quote(model._meta.db_table)} ({', '.join(quote(f.column) for f in fields)})"


def insert_rows(model: type[models.Model], rows: Iterable[dict[str, Any]]) -> None:
    """Insert rows that share their keys, several times faster than `bulk_create`.

    Values are plain: numbers, text, bytes, and lists or dicts for JSON fields.
    """
    for batch in batches(rows, 5000):
        given: list[Any] = [model._meta.get_field(name) for name in batch[0]]
        others = [f for f in model._meta.concrete_fields if f not in given and not f.primary_key]
        defaults = [field.get_db_prep_save(field.get_default(), connection) for field in others]
        columns = [
            map(_json, column) if isinstance(field, models.JSONField) else column
            for field, column in zip(given, zip(*map(dict.values, batch), strict=True), strict=True)
        ]
        insert_values(model, given + others, zip(*columns, *map(repeat, defaults), strict=False))


def insert_values(
    model: type[models.Model], fields: Sequence[Any], rows: Iterable[Sequence[Any]]
) -> None:
    """Each row has a value for each field, as the database takes it."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            statement = f"COPY {_columns(model, fields)} FROM STDIN"
            with connection.wrap_database_errors, cursor.copy(statement) as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(insert_statement(model, fields), list(rows))


def insert_numbered(model: type[models.Model], rows: Iterable[dict[str, Any]]) -> list[int]:
    """Insert the rows, and give their ids in order. Call it while `exclusive`."""
    ids = model._default_manager.order_by("pk").values_list("pk", flat=True)
    last = ids.last() or 0
    insert_rows(model, rows)
    return list(ids.filter(pk__gt=last))


def _json(value: object) -> str:
    return "{}" if value == {} else json.dumps(value)
