"""Outputs and commands for the tests of comparing and gating."""

import json

import pytest
from typer.testing import CliRunner

from evalhub.cli import app


def answers(model, cases=100, wrong=(), **columns):
    """Rows of an outputs file: a model's answers to text cases, which need no rendering."""
    return [
        {"case": f"q{n:03}", "prompt": f"Say yes, {n}.", "kind": "text", "expect": {"exact": "yes"}}
        | {"model": model, "output": "no" if n in wrong else "yes", **columns}
        for n in range(cases)
    ]


class Folder:
    """The working folder of commands that run in this process."""

    def __init__(self, path):
        self.path = path

    def write(self, name, rows):
        (self.path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return name

    def configure(self, text):
        (self.path / "evalhub.toml").write_text(text)

    def run(self, *words, status=0):
        done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout

    def json(self, *words, status=0):
        return json.loads(self.run(*words, "--json", status=status))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")  # Commands set another.
    return Folder(tmp_path)
