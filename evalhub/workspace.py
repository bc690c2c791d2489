"""The folder that holds a team's data, created and migrated on first use."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from scoring.errors import BadInput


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


def load_settings() -> None:
    """Make the settings usable, whatever state the database is in."""
    from django.core.exceptions import ImproperlyConfigured

    try:
        start_django()
    except OSError as error:
        raise BadInput(f"{home()} can't be the workspace: {error.strerror}.") from error
    except ImproperlyConfigured as error:
        raise BadInput(str(error)) from error


def open_workspace() -> None:
    """Make the models usable, on a database that is up to date."""
    load_settings()
    from django.db import DatabaseError

    if _is_current():
        return
    from evalhub.backups.upgrading import upgrade

    try:
        upgrade()
    except DatabaseError as error:
        raise BadInput(f"Can't open the database: {str(error).strip()}") from error


def _is_current() -> bool:
    """Every command asks, so this compares file names with one query, and loads no migration."""
    from django.apps import apps
    from django.db import DatabaseError, connection

    if connection.vendor == "sqlite":
        file = Path(connection.settings_dict["NAME"])
        if not file.exists() or not file.stat().st_size:
            return False  # Two processes must not both be the first to connect.
    shipped = {
        (app.label, path.stem)
        for app in apps.get_app_configs()
        for path in Path(app.path).glob("migrations/[0-9]*.py")
    }
    with suppress(DatabaseError), connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall()) == shipped
    return False
