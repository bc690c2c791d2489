"""Requests and replies as they went over the wire, gzipped, under the SHA-256 of their content."""

import gzip
import hashlib

from scoring import artifacts


def keep(content: bytes) -> str:
    """The content's hash, or nothing for no content."""
    if not content:
        return ""
    content_hash = hashlib.sha256(content).hexdigest()
    artifacts.store(_name(content_hash), gzip.compress(content, compresslevel=1, mtime=0))
    return content_hash


def read(content_hash: str) -> bytes:
    return gzip.decompress(artifacts.load(_name(content_hash)))


def _name(content_hash: str) -> str:
    return f"calls/{content_hash[:2]}/{content_hash}.gz"
