"""Requests and replies as they went over the wire, gzipped, under the SHA-256 of their content."""

import gzip
import hashlib

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def keep(content: bytes) -> str:
    """The content's hash, or nothing for no content."""
    if not content:
        return ""
    content_hash = hashlib.sha256(content).hexdigest()
    name, packed = _name(content_hash), gzip.compress(content, compresslevel=1, mtime=0)
    # By its size too, since a killed writer may have left half a file.
    if not (default_storage.exists(name) and default_storage.size(name) == len(packed)):
        default_storage.save(name, ContentFile(packed))
    return content_hash


def read(content_hash: str) -> bytes:
    with default_storage.open(_name(content_hash)) as file:
        return gzip.decompress(file.read())


def _name(content_hash: str) -> str:
    return f"calls/{content_hash[:2]}/{content_hash}.gz"
