"""Where templates and static files are: in the package once installed, beside it in a checkout."""

from pathlib import Path

_package = Path(__file__).parent
_root = _package if (_package / "templates").is_dir() else _package.parent

TEMPLATES = _root / "templates"
STATIC = _root / "static"
