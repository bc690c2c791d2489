import hashlib
import json

_canonical = json.JSONEncoder(sort_keys=True, check_circular=False, separators=(",", ":")).encode


def digest(*values: object) -> str:
    """SHA-256 of plain values, the same on every machine."""
    return hashlib.sha256(_canonical(values).encode()).hexdigest()


def lot(*values: object) -> float:
    """A number in [0, 1) that looks random and depends on the values alone."""
    return int(digest(*values)[:13], 16) / 16**13
