"""A table's rows as lines of JSON that mean the same to SQLite and to PostgreSQL."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import msgspec
from django.db import connection, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.functions import Cast

from scoring.db import batches, insert_values

ROWS_AT_ONCE = 200  # A reply can be several MB.
PLAIN = {
    models.BooleanField: bool,
    models.IntegerField: int,
    models.FloatField: float,
    models.BinaryField: bytes,
}
ADAPTED = {  # Each database has its own way to store these.
    models.DateTimeField: datetime,
    models.DateField: date,
    models.TimeField: time,
    models.DurationField: timedelta,
    models.DecimalField: Decimal,
    models.UUIDField: UUID,
}
# In JSON: an escaped backslash or a surrogate pair, which stay; a NUL or half a pair, which can't.
ESCAPES = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\u0000|\\ud[89a-f]..", re.IGNORECASE)


def fields_of(model: type[models.Model]) -> dict[str, Any]:
    fields: list[Any] = list(model._meta.local_fields)
    return {field.column: field for field in fields if field.concrete and not field.generated}


def read_rows(source: BaseDatabaseWrapper, model: type[models.Model]) -> Iterator[bytes]:
    fields = list(fields_of(model).values())
    columns = [  # JSON stays text, so that its null and the database's remain two things.
        Cast(f.attname, models.TextField()) if isinstance(f, models.JSONField) else f.attname
        for f in fields
    ]
    floats = [place for place, field in enumerate(fields) if _type(field) is float]
    query = models.QuerySet(model).order_by("pk").values_list(*columns).query
    compiler = query.get_compiler(connection=source)
    for row in map(list, compiler.results_iter(chunked_fetch=True, chunk_size=ROWS_AT_ONCE)):
        for place in floats:
            if row[place] is not None and not math.isfinite(row[place]):
                row[place] = str(row[place])  # JSON has no infinity.
        yield msgspec.json.encode(row) + b"\n"


def write_rows(model: type[models.Model], columns: list[str], lines: Iterable[bytes]) -> int:
    fields = [fields_of(model)[column] for column in columns]
    shape: Any = tuple[*(_type(field) | None for field in fields)]  # type: ignore[misc]
    decode = msgspec.json.Decoder(shape, strict=False).decode
    adapters = [(place, adapt) for place, f in enumerate(fields) if (adapt := _adapter(f))]
    count = 0
    for rows in batches((list(decode(line)) for line in lines), ROWS_AT_ONCE):
        for place, adapt in adapters:
            for row in rows:
                row[place] = None if row[place] is None else adapt(row[place])
        insert_values(model, fields, rows)
        count += len(rows)
    return count


def _type(field: Any) -> type:
    while field.is_relation:
        field = field.target_field
    return next((kind for of, kind in (PLAIN | ADAPTED).items() if isinstance(field, of)), str)


def _adapter(field: Any) -> Callable[[Any], Any] | None:
    if _type(field) in ADAPTED.values():
        return lambda value: field.get_db_prep_save(value, connection)
    if _type(field) is not str or connection.vendor != "postgresql":
        return None
    # SQLite holds characters that PostgreSQL can't. Replies are bytes, and so keep theirs.
    if isinstance(field, models.JSONField):
        return lambda text: ESCAPES.sub(lambda found: found[1] or "\ufffd", text)
    return lambda text: text.replace("\0", "\ufffd")
