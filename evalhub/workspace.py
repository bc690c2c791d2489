"""The folder that holds a team's data, created and migrated on first use."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("EVALHUB_HOME") or user_data_path("evalhub")).expanduser().resolve()


def secret_key(folder: Path) -> str:
    """Made once, readable by its owner alone, and the same for processes that start together."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text()


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "evalhub.settings"
    django.setup()


def open_workspace() -> None:
    """Make the models usable, on a database that is up to date."""
    from scoring.errors import BadInput

    try:
        start_django()
    except OSError as error:
        raise BadInput(f"{home()} can't be the workspace: {error.strerror}.") from error
    migrate()


def migrate() -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    with FileLock(home() / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
