"""Errors that are nobody's mistake, and pass: a full disk, and a database that is away."""

import errno
import sqlite3
from collections.abc import Iterator

DISK_FULL = "The disk is full. Try again once space has been freed."
DATABASE_AWAY = "The database can’t be reached. Try again in a moment."

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_SQLITE_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
_POSTGRES_NO_ROOM = "53100"
# A connection failed, there are too many, or the server is stopping or starting.
_POSTGRES_AWAY = ("08", "53300", "57P")


def outage(error: BaseException | None) -> str | None:
    """What to tell people, if an outage is behind the error."""
    causes = list(_causes(error))
    if any(map(_is_disk_full, causes)):
        return DISK_FULL
    return DATABASE_AWAY if any(map(_is_database_away, causes)) else None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Libraries wrap errors, and cleaning up after one often raises another."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _is_disk_full(error: BaseException) -> bool:
    return (
        (isinstance(error, OSError) and error.errno in _NO_ROOM)
        or getattr(error, "sqlite_errorcode", None) in _SQLITE_NO_ROOM
        or getattr(error, "sqlstate", None) == _POSTGRES_NO_ROOM
    )


def _is_database_away(error: BaseException) -> bool:
    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
        return True
    # By name, since importing psycopg is slow. Without an answer from the server, there is no code.
    kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__}
    code = getattr(error, "sqlstate", None)
    return "psycopg.OperationalError" in kinds and (not code or code.startswith(_POSTGRES_AWAY))
