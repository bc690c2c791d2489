"""Making a backup of one moment, piece by piece, while people go on working."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotation.studies.uploads import UPLOADS
from evalhub.backups import layout, schema
from evalhub.backups.rows import fields_of, read_rows
from scoring.errors import BadInput

PIECE_BYTES = 1 << 18
# Whoever held a session's key would be signed in as its owner.
LEFT_EMPTY = ("django_session", "accounts_attempt")


class Backup:
    """Iterate over it for the file's bytes. After that, `manifest` says what the file holds."""

    manifest: layout.Manifest

    def __init__(
        self, *, artifacts: bool = True, progress: Callable[[float], None] = lambda share: None
    ) -> None:
        self.artifacts, self.progress = artifacts, progress

    def __iter__(self) -> Iterator[bytes]:
        return _zipped(self._members())

    def save(self, path: Path) -> None:
        """The file appears whole or not at all, and only its owner can read it."""
        try:
            if path.exists() and not _may_replace(path):
                raise BadInput(f"{path} exists and is not a backup. Choose another name.")
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".evalhub-") as folder:
                draft = Path(folder) / path.name
                draft.touch(0o600)
                with draft.open("wb") as file:
                    file.writelines(self)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)
        except OSError as error:
            raise BadInput(f"Can't back up to {path}: {error.strerror or error}.") from error

    def _members(self) -> Iterator[tuple[str, Iterable[bytes]]]:
        with _snapshot() as source:
            with source.cursor() as cursor:
                cursor.execute(
                    f"SELECT app, name FROM {MigrationRecorder.Migration._meta.db_table}"
                )
                migrations = sorted(cursor.fetchall())
            self.manifest = layout.Manifest(
                layout.FORMAT, version("evalhub"), timezone.now(), migrations, {}
            )
            tables = schema.tables_after(migrations)
            for done, (name, model) in enumerate(sorted(tables.items())):
                table = self.manifest.tables[name] = layout.Table(list(fields_of(model)))
                lines = () if name in LEFT_EMPTY else read_rows(source, model)
                yield layout.table_member(name), _counting(lines, table)
                self.progress(done / len(tables))
        # After the rows, so that every artifact that they name has been stored by now.
        for name in _artifact_names() if self.artifacts else ():
            with suppress(FileNotFoundError), default_storage.open(name) as file:
                yield layout.ARTIFACTS + name, file.chunks()
                self.manifest.artifacts += 1
        if (config := settings.WORKSPACE / layout.CONFIG).is_file():
            yield layout.CONFIG, [config.read_bytes()]
        yield layout.MANIFEST, [msgspec.json.encode(self.manifest)]


@contextmanager
def _snapshot() -> Iterator[BaseDatabaseWrapper]:
    """A connection that sees one moment, and holds up no writer."""
    with closing(connections.create_connection("default")) as source:
        source.inc_thread_sharing()  # A web server may send the pieces from any thread.
        mode = "" if source.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with source.cursor() as cursor:
            cursor.execute(f"BEGIN {mode}")
        yield source


def _counting(lines: Iterable[bytes], table: layout.Table) -> Iterator[bytes]:
    """Joined into pieces, since each write to a zip has a cost of its own."""
    piece = bytearray()
    for line in lines:
        table.rows += 1
        piece += line
        if len(piece) > PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)


def _artifact_names(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(files))
    for inner in sorted(folders):
        if folder + inner != UPLOADS:
            yield from _artifact_names(f"{folder}{inner}/")


class _Pipe:
    """What a zip is written to. It can't seek, so nothing that was sent is needed again."""

    def __init__(self) -> None:
        self.held = BytesIO()

    def write(self, piece: bytes) -> int:
        return self.held.write(piece)

    def flush(self) -> None:
        pass

    def drain(self) -> bytes:
        held, self.held = self.held, BytesIO()
        return held.getvalue()


def _zipped(members: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    pipe: Any = _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in members:
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    if pipe.held.tell() > PIECE_BYTES:
                        yield pipe.drain()
    yield pipe.drain()


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    with suppress(BadZipFile), ZipFile(path) as archive:
        return layout.MANIFEST in archive.namelist()
    return path.stat().st_size == 0
