"""Which tables a database has, going by its migrations, and changing them all or nothing."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.apps import apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from scoring.db import exclusive

Migrations = Collection[tuple[str, str]]


def unknown(migrations: Migrations) -> list[tuple[str, str]]:
    """Those that only a newer program has."""
    known = MigrationLoader(None).disk_migrations
    squashed = {key for migration in known.values() for key in migration.replaces}
    return sorted(set(migrations) - set(known) - squashed)


def tables_after(migrations: Migrations) -> dict[str, type[Model]]:
    """Each table's model as it was then, which may not be as it is in today's code."""
    loader = MigrationLoader(None)
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    models = state.apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in models if m._meta.managed and not m._meta.proxy}


@contextmanager
def changing() -> Iterator[None]:
    """One transaction. SQLite alters tables only if its key checks were turned off before it."""
    with connection.constraint_checks_disabled(), exclusive():
        yield


def create() -> None:
    """Make an empty database what the migrations would, in a fraction of their time."""
    recorder, migrations = MigrationRecorder(connection), MigrationLoader(None).disk_migrations
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
    recorder.ensure_schema()
    recorder.migration_qs.bulk_create(recorder.Migration(app=a, name=n) for a, n in migrations)


def migrate(to: Migrations | None = None) -> None:
    """Forwards, by default to the newest schema. Call it while `changing`."""

    def settle(*_: object) -> None:
        if connection.vendor == "postgresql":  # It can't alter a table with checks pending.
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    newest = executor.loader.graph.leaf_nodes()
    plan = executor.migration_plan(newest)
    if to is not None:
        plan = [step for step in plan if (step[0].app_label, step[0].name) in to]
    executor.migrate(newest, plan)
