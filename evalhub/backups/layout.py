"""A backup is a zip: a manifest, each table as JSON Lines, the artifacts and the models' file."""

from datetime import datetime
from zipfile import ZipFile

import msgspec

from scoring.errors import BadInput
from scoring.names import counted

FORMAT = 1
MANIFEST = "evalhub-backup.json"
ARTIFACTS = "artifacts/"
CONFIG = "evalhub.toml"


class Table(msgspec.Struct):
    columns: list[str]
    rows: int = 0


class Manifest(msgspec.Struct):
    format: int
    release: str
    made_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    artifacts: int = 0

    def __str__(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{counted(rows, 'row')} and {counted(self.artifacts, 'artifact')}"


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def read_manifest(archive: ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise BadInput("That is not a file that `evalhub backup` made.")
    fields = msgspec.json.decode(archive.read(MANIFEST), type=dict)
    if fields.get("format") != FORMAT:
        raise BadInput("A newer evalhub made this backup. Upgrade, then restore it.")
    return msgspec.convert(fields, Manifest)
