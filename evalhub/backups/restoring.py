"""Putting a backup in a workspace's place, whole or not at all."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BufferedReader
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

import msgspec
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, Storage, default_storage
from django.core.management.color import no_style
from django.db import DatabaseError, connection
from django.db.migrations.recorder import MigrationRecorder

from evalhub.backups import layout, schema
from evalhub.backups.rows import fields_of, write_rows
from scoring.activity.log import record
from scoring.errors import BadInput
from scoring.formats.archives import is_zip, open_zip
from scoring.formats.limits import ROW_SIZE

LINE_BYTES = 8 * ROW_SIZE  # Escapes make a row longer.
# A server that was only started has rows in these, and nothing to lose.
NOBODYS_WORK = ("django_", "auth_", "accounts_invitation", "accounts_attempt")
ASK = "Restore into an empty workspace, or pass --replace to overwrite this one."


def restore(
    path: Path, *, replace: bool, by: str, progress: Callable[[float], None] = lambda share: None
) -> layout.Manifest:
    """Tables are rebuilt as the backup had them, filled, then upgraded, in one transaction."""
    with _opened(path) as archive, ExitStack() as undo:
        manifest = layout.read_manifest(archive)
        if schema.unknown(manifest.migrations):
            raise BadInput(f"A newer evalhub ({manifest.release}) made this backup. Upgrade first.")
        with schema.changing():
            _drop_tables(replace)
            schema.migrate(to=manifest.migrations)
            _fill_tables(archive, manifest, progress)
            schema.migrate()
            record("restored", f"the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC", by=by)
            _put_files(archive, manifest, replace, undo)
        undo.pop_all()
    return manifest


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with path.open("rb") as file:
            if not is_zip(file):
                raise BadInput("That is not a file that `evalhub backup` made.")
            with open_zip(file) as archive:
                if damaged := archive.testzip():
                    raise BadInput(f"The backup is damaged at {damaged}.")
            with ZipFile(file) as archive:
                yield archive
    except OSError as error:
        raise BadInput(f"Nothing was restored from {path}: {error.strerror or error}.") from error
    except (msgspec.MsgspecError, DatabaseError, OverflowError) as error:
        raise BadInput(f"Nothing was restored from {path}: {error}") from error


def _drop_tables(replace: bool) -> None:
    """Ours alone, and a newer release's too: restoring is the way back from an upgrade."""
    applied = MigrationRecorder(connection).applied_migrations()
    newer = tuple(f"{label}_" for label, _ in schema.unknown(applied))
    known = {*schema.tables_after(applied), MigrationRecorder.Migration._meta.db_table}
    known |= {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            if table in known or table.startswith(newer):
                name = connection.ops.quote_name(table)
                cursor.execute(f"SELECT 1 FROM {name} LIMIT 1")
                is_spare = table in known and table.startswith(NOBODYS_WORK)
                if cursor.fetchall() and not (replace or is_spare):
                    raise BadInput(f"This workspace holds data. {ASK}")
                cursor.execute(f"DROP TABLE {name}{cascade}")


def _fill_tables(
    archive: ZipFile, manifest: layout.Manifest, progress: Callable[[float], None]
) -> None:
    models = schema.tables_after(manifest.migrations)
    expected = {name: sorted(fields_of(model)) for name, model in models.items()}
    if expected != {name: sorted(table.columns) for name, table in manifest.tables.items()}:
        raise BadInput("The backup's tables are not those of any release that this program knows.")
    if absent := set(map(layout.table_member, models)) - set(archive.namelist()):
        raise BadInput(f"The backup lacks {min(absent)}.")
    done, total = 0, sum(table.rows for table in manifest.tables.values())
    with connection.cursor() as cursor:
        for name, table in manifest.tables.items():
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")  # Migrations' rows.
            # A zip's own lines are read 512 bytes at a time.
            with BufferedReader(archive.open(layout.table_member(name))) as member:  # type: ignore[type-var]
                lines = iter(partial(member.readline, LINE_BYTES), b"")
                if write_rows(models[name], table.columns, lines) != table.rows:
                    raise BadInput(f"The backup's table {name} is not the size that it was.")
            done += table.rows
            progress(done / (total or 1))
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _put_files(archive: ZipFile, manifest: layout.Manifest, replace: bool, undo: ExitStack) -> None:
    """Files have no transaction, so each that is written leaves `undo` a way to take it back."""
    files: list[tuple[Storage, str, ZipInfo]] = [
        (default_storage, member.filename.removeprefix(layout.ARTIFACTS), member)
        for member in archive.infolist()
        if member.filename.startswith(layout.ARTIFACTS) and not member.is_dir()
    ]
    if len(files) != manifest.artifacts:
        raise BadInput("The backup doesn't hold the artifacts that it was made with.")
    if layout.CONFIG in archive.namelist():
        folder = FileSystemStorage(settings.WORKSPACE, allow_overwrite=True)
        files.append((folder, layout.CONFIG, archive.getinfo(layout.CONFIG)))
    for storage, name, member in files:
        if name.startswith("/") or ".." in PurePosixPath(name.replace("\\", "/")).parts:
            raise BadInput("An artifact's path leaves the workspace.")
        if not storage.exists(name):
            undo.callback(storage.delete, name)
        else:
            with storage.open(name) as present:
                before = present.read()
            if zlib.crc32(before) == member.CRC:
                continue
            if not replace:
                raise BadInput(f"This workspace has another {name}. {ASK}")
            undo.callback(storage.save, name, ContentFile(before))
        with archive.open(member) as content:
            storage.save(name, File(content))
