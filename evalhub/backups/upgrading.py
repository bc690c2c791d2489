"""Bringing a workspace to this release's schema, with a way back."""

import sys

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from evalhub.backups import schema
from evalhub.backups.writing import Backup
from scoring.errors import BadInput


def upgrade() -> None:
    """Of processes that start together, on any machines, one does it and the others wait."""
    with FileLock(settings.WORKSPACE / "migrate.lock"), schema.changing():
        if connection.introspection.table_names():
            _back_up_if_older()
            schema.migrate()
        else:
            schema.create()


def _back_up_if_older() -> None:
    executor = MigrationExecutor(connection)
    applied = executor.recorder.applied_migrations()
    if newer := schema.unknown(applied):
        raise BadInput(
            f"A newer evalhub has used this workspace (it has {'.'.join(newer[0])}). "
            "Upgrade this one, or restore the backup from before the upgrade."
        )
    if applied and executor.migration_plan(executor.loader.graph.leaf_nodes()):
        path = settings.WORKSPACE / f"backups/before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
        path.parent.mkdir(exist_ok=True)
        print(f"Upgrading the database, after backing it up to {path}.", file=sys.stderr)
        Backup(artifacts=False).save(path)
