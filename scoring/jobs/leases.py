"""Whether whoever holds some work is still alive.

On this machine a locked file tells at once, however long a step takes. A holder elsewhere has no
file here, and is alive until its lease lapses.
"""

import fcntl
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

LEASE = timedelta(seconds=20)
RENEW_EVERY_S = 5
FORGET_AFTER_S = 3600


def lease_end() -> datetime:
    return timezone.now() + LEASE


@contextmanager
def holding(rows: QuerySet[Any]) -> Iterator[str]:
    """A new holder's name. Until the block ends, the rows with that `holder` keep their lease."""
    _forget_the_dead()
    name, done = secrets.token_hex(8), threading.Event()
    renewing = threading.Thread(target=_renew, args=[rows.filter(holder=name), done], daemon=True)
    with (_folder() / name).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        renewing.start()
        try:
            yield name
        finally:
            done.set()
            Path(file.name).unlink(missing_ok=True)


def is_alive(holder: str, lease_until: datetime | None) -> bool:
    with suppress(FileNotFoundError, IsADirectoryError):
        return _is_locked(_folder() / holder)
    return lease_until is not None and lease_until > timezone.now()


def _renew(rows: QuerySet[Any], done: threading.Event) -> None:
    while not done.wait(RENEW_EVERY_S):
        with suppress(DatabaseError):  # There are several more tries before the lease lapses.
            rows.update(lease_until=lease_end())
        connection.close()


def _folder() -> Path:
    return Path(settings.WORKSPACE) / "leases"


def _is_locked(path: Path) -> bool:
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _forget_the_dead() -> None:
    _folder().mkdir(exist_ok=True)
    for path in _folder().iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - FORGET_AFTER_S and not _is_locked(path):
                path.unlink()
