"""Artifacts in an S3-compatible bucket. Only imported where EVALHUB_S3_URL is set."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, urlencode

from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

HELD_IN_MEMORY_BYTES = 8_000_000


@contextmanager
def _as_os_error() -> Iterator[None]:
    """So that callers handle a failing bucket as they do a failing disk."""
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise OSError(f"the bucket failed: {error}") from error


class Bucket(S3Storage):
    """Each object has the team's tags and a `kind`, its first folder, for lifecycle rules."""

    def get_default_settings(self) -> dict[str, Any]:
        return super().get_default_settings() | {
            "tags": {},
            "max_memory_size": HELD_IN_MEMORY_BYTES,
        }

    def get_object_parameters(self, name: str) -> dict[str, Any]:
        kind = name.removeprefix(self.location).lstrip("/").partition("/")[0]
        return {"Tagging": urlencode(self.tags | {"kind": kind}, quote_via=quote)}

    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> File:
        file = super()._open(name, mode)
        file.seek(0)  # This downloads it, here, where a failure is translated.
        return file

    _save = _as_os_error()(S3Storage._save)
    delete = _as_os_error()(S3Storage.delete)
    exists = _as_os_error()(S3Storage.exists)
    get_modified_time = _as_os_error()(S3Storage.get_modified_time)
    listdir = _as_os_error()(S3Storage.listdir)
    size = _as_os_error()(S3Storage.size)
