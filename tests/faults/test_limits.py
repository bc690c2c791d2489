"""The real program refuses what is past its stated limits, with its memory and CPU time capped."""

import http.client
import json
import struct
import zipfile
from contextlib import closing

import pytest

from tests.faults.crowd import inside
from tests.workspaces import Workspace

MB = 1_000_000
CAPPED = 'ulimit -d 500000 && ulimit -t 20 && exec "$@"'  # Kilobytes and seconds, each process.


class Capped(Workspace):
    def command(self, *words):
        return ["sh", "-c", CAPPED, "sh", *super().command(*words)]


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    workspace = Capped(tmp_path_factory.mktemp("capped"))
    cases = workspace.write("cases.jsonl", [{"case": "c", "prompt": "Draw."}])
    workspace.run("import", "cases", cases, "--set", "s")
    yield workspace
    workspace.kill()


def sparse(path, start, size):
    """Takes no room on the disk."""
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


def zipped(path, members, *, stated_size=None):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in members.items():
            with archive.open(name, "w") as member:
                member.writelines(pieces)
        if stated_size:
            archive.infolist()[-1].file_size = stated_size


def crowded(path, count):
    """A zip whose directory lists its one file so many times."""
    zipped(path, {"m/c.svg": [b"<svg/>"]})
    data = path.read_bytes()
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    last = struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, (end - start) * count, start, 0)
    path.write_bytes(data[:start] + data[start:end] * count + last)


HEADER = b"prompt,model,output\n"
BOOK = {"xl/workbook.xml": [b"<workbook/>"]}
SHEET = "xl/worksheets/sheet1.xml"
FILES = {
    "a file": (lambda path: sparse(path, HEADER, 8_001 * MB), "8,000 MB"),
    "a line": (lambda path: sparse(path, HEADER + b"p,m," + b"x" * MB, 2_000 * MB), "64 MB"),
    "a JSON row": (lambda path: path.write_bytes(b'[{"prompt": "' + b"x" * 70 * MB), "64 MB"),
    "a zip": (lambda path: zipped(path, {"m/c.svg": [b"x"]}, stated_size=8_001 * MB), "8,000 MB"),
    "a zipped file": (lambda path: zipped(path, {"m/c.svg": [b" " * MB] * 600}), "64 MB"),
    "a zip's files": (lambda path: crowded(path, 2_000_000), "500,000 files"),
    "a workbook": (
        lambda path: zipped(path, BOOK | {SHEET: [b"x"]}, stated_size=1_001 * MB),
        "1,000 MB",
    ),
    "a sheet": (
        lambda path: zipped(path, BOOK | {SHEET: [b'<c r="XFD1048576"><v>1</v></c>']}),
        "30,000,000 cells",
    ),
}


@pytest.mark.parametrize("what", FILES)
def test_a_file_past_a_limit_is_refused_with_that_limit(capped, tmp_path, what):
    make, limit = FILES[what]
    make(path := tmp_path / "upload")

    said = capped.run("import", "outputs", path, "--study", "s", "--set", "s", status=2).stderr

    path.unlink()
    assert limit in said


def test_an_exported_set_with_too_many_files_is_refused(capped, tmp_path):
    crowded(path := tmp_path / "set.zip", 2_000_000)

    said = capped.run("set", "import", path, status=2).stderr

    path.unlink()
    assert "500,000 files" in said


@pytest.fixture(scope="module")
def keys(capped):
    found = inside(capped, "keys")
    capped.start()
    return {
        "stranger": {},
        "script": {"Authorization": f"Bearer {found.pop('token')}"},
        **{who: {"Cookie": f"evalhub_session={session}"} for who, session in found.items()},
    }


@pytest.mark.parametrize(
    ("who", "path", "size", "status"),
    [
        ("stranger", "/accounts/login/", 3 * MB, 413),
        ("stranger", "/import/", 3 * MB, 413),
        ("stranger", "/api/import/outputs?study=s", 8_000 * MB, 401),
        ("reviewer", "/review/", 3 * MB, 413),
        ("lead", "/import/", 8_001 * MB, 413),
        ("lead", "/sets/collect/", 8_001 * MB, 413),
        ("script", "/api/import/outputs?study=s", 8_001 * MB, 413),
        ("script", "/api/import/rubric", 2 * MB, 413),
        ("script", "/api/events", 3 * MB, 413),
    ],
)
def test_a_body_past_its_limit_is_refused_before_it_is_sent(capped, keys, who, path, size, status):
    headers = {"Content-Length": size, "Content-Type": "multipart/form-data; boundary=b"}
    with closing(http.client.HTTPConnection("127.0.0.1", capped.port, timeout=60)) as server:
        server.request("POST", path, headers=keys[who] | headers)

        assert server.getresponse().status == status


EVENT = {"id": "e", "alias": "a", "user": "u", "rollout": 1, "arm": "control", "metrics": {}}


@pytest.mark.parametrize(
    ("path", "body", "said"),
    [
        ("events", json.dumps({"events": [EVENT] * 1001}), "at most 1000"),
        ("events", json.dumps({"events": [{}] * 600_000}), "at most 1000"),
        ("failures/undo", json.dumps({"ids": [1] * 1001}), "at most 1000"),
        ("failures/undo", json.dumps({"ids": [""] * 600_000}), "at most 1000"),
        ("sets/generate", json.dumps({"set": "s", "count": 10_001}), "10000"),
        ("events", "[" * 2 * MB, "too deep"),
    ],
    ids=lambda value: value[:20],
)
def test_a_batch_past_its_limit_is_refused_with_that_limit(capped, keys, path, body, said):
    with capped.client() as http:
        response = http.post(f"/api/{path}", content=body, headers=keys["script"])

    assert response.status_code in (400, 422)
    assert said in response.json()["error"]
