"""Files in the workspace's storage whose names follow from their content."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def store(name: str, content: bytes) -> None:
    # By its size too, since a killed writer may have left half a file.
    if not (default_storage.exists(name) and default_storage.size(name) == len(content)):
        default_storage.save(name, ContentFile(content))


def load(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()
