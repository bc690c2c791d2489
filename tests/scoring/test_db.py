import os
import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from scoring import db
from scoring.errors import BadInput
from scoring.evalsets.models import EvalSet

pytestmark = pytest.mark.django_db(transaction=True)
FULL = 2


def waits_for_the_disk():
    """Whether a plain commit does."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            return cursor.execute("PRAGMA synchronous").fetchone() == (FULL,)
        return cursor.execute("SHOW synchronous_commit").fetchone() == ("on",)


def test_a_commit_is_on_disk_before_it_returns_and_others_may_write_meanwhile(monkeypatch):
    file, synced = connection.settings_dict["NAME"], []

    def flush(descriptor):
        with closing(sqlite3.connect(file, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
            [[stored]] = other.execute("SELECT name FROM evalsets_evalset")
        synced.append((os.path.samestat(os.fstat(descriptor), os.stat(f"{file}-wal")), stored))  # noqa: PTH116

    monkeypatch.setattr(db, "_flush", flush)
    with db.exclusive(), db.exclusive():
        EvalSet.objects.create(name="kept")

    assert synced == ([(True, "kept")] if connection.vendor == "sqlite" else [])
    assert waits_for_the_disk()


def test_commits_still_wait_for_the_disk_after_a_refusal():
    with pytest.raises(BadInput), db.exclusive():
        raise BadInput("No.")

    assert waits_for_the_disk()
