"""Use a plain install outside the checkout, as its user would: `try_wheel.py VENV`."""

import sys
import tempfile
from pathlib import Path

import lxml.html

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.workspaces import PASSWORD, Workspace  # noqa: E402

MOST_MB = 450
VENV = Path(sys.argv[1]).resolve()


class Installed(Workspace):
    def command(self, *words):
        return [str(VENV / "bin/evalhub"), *map(str, words)]


def megabytes(folder):
    """On disk, as `du` counts."""
    files = (path for path in folder.rglob("*") if not path.is_symlink())
    return round(sum(path.stat().st_blocks for path in files) * 512 / 1e6)


def check_size():
    size = megabytes(VENV)
    print(f"The plain install takes {size} MB of the {MOST_MB} allowed.")
    if size >= MOST_MB:
        packages = sorted((megabytes(path), path.name) for path in VENV.glob("lib/*/*/*/"))
        sys.exit("The largest: " + ", ".join(f"{name} {mb}" for mb, name in packages[:-9:-1]))


def check_serving(command, folder):
    workspace = Installed(folder, PYTHONPATH="")
    try:
        link = workspace.start(command)
        with workspace.client() as http:
            page = http.get(link).raise_for_status()
            if command == "serve":
                [form] = lxml.html.fromstring(page.content).forms
                fields = dict(form.fields) | {"username": "lee", "password": PASSWORD}
                page = http.post(link, data=fields).raise_for_status()
            tabs = lxml.html.fromstring(page.content).xpath("//nav[@aria-label='Main']/a/@href")
            assert "/review/" in tabs, page.text
            for tab in tabs:
                http.get(tab).raise_for_status()
            for file in (path for path in (ROOT / "static").rglob("*") if path.is_file()):
                served = http.get(f"/{file.relative_to(ROOT).as_posix()}")
                assert served.content == file.read_bytes(), file
        print(f"`evalhub {command}` answers on {len(tabs)} pages, and with every static file.")
    finally:
        workspace.kill()
        print(workspace.log.read_text(), file=sys.stderr, end="")


for command in ("demo", "serve"):
    with tempfile.TemporaryDirectory() as folder:
        check_serving(command, Path(folder))
check_size()
