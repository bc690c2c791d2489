import json
import sqlite3
from contextlib import closing

import psycopg

from tests.fixtures.make_release import ARTIFACT, RELEASES, answers
from tests.workspaces import Workspace, free_port

BACKUP = max(RELEASES.iterdir()) / "backup.zip"


def laptop(folder):
    folder.mkdir()
    return Workspace(folder, DATABASE_URL="")


def tables(workspace):
    """Every row as SQLite itself holds it, the log aside. PostgreSQL reformats JSON."""

    def plain(cell):
        return json.loads(cell) if isinstance(cell, str) and cell.startswith(("{", "[")) else cell

    with closing(sqlite3.connect(workspace.home / "evalhub.sqlite3")) as database:
        names = {name for [name] in database.execute("SELECT tbl_name FROM sqlite_master")}
        return {
            name: [list(map(plain, row)) for row in database.execute(f"SELECT * FROM {name}")]
            for name in names - {"activity_entry", "django_migrations", "sqlite_sequence"}
        }


def test_a_workspace_moves_to_postgresql_and_s3_and_back_unchanged(machine, bucket, tmp_path):
    first, team, last = laptop(tmp_path / "first"), machine("team"), laptop(tmp_path / "last")
    first.run("restore", BACKUP)
    first.run("backup", tmp_path / "out.zip")

    team.run("restore", tmp_path / "out.zip")
    team.run("backup", tmp_path / "back.zip")
    last.run("restore", tmp_path / "back.zip")

    assert tables(last) == tables(first)
    assert len(tables(last)["runs_reply"]) == 8
    assert (last.home / ARTIFACT).read_text() == "A simulated artifact.\n"
    assert [found.key for found in bucket.objects.all()] == ["hub/notes/simulated.txt"]
    assert answers(team) == answers(first)
    team.run("user", "add", "kim", "--role", "lead")  # Its id follows those that were restored.
    assert "--replace" in team.run("restore", BACKUP, status=2).stderr


def test_characters_that_only_sqlite_holds_do_not_stop_a_move(machine, tmp_path):
    first, team = laptop(tmp_path / "first"), machine("team")
    first.python(
        "from scoring.jobs.models import Job\n"
        r"Job.objects.create(state='done', error='a\0b', result=['\0', '\ud800', '😀', r'\u0000'])"
    )
    first.run("backup", tmp_path / "out.zip")

    team.run("restore", tmp_path / "out.zip")

    with psycopg.connect(team.environment["DATABASE_URL"]) as database:
        row = database.execute("SELECT error, result FROM jobs_job").fetchone()
    assert row == ("a\ufffdb", ["\ufffd", "\ufffd", "😀", r"\u0000"])


def test_a_bucket_that_is_down_leaves_nothing_half_restored(machine):
    team = machine("team")
    team.run("user", "add", "kim", "--role", "lead")
    team.environment["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{free_port()}"
    team.environment["AWS_MAX_ATTEMPTS"] = "1"

    assert "the bucket failed" in team.run("restore", BACKUP, "--replace", status=2).stderr
    assert "the bucket failed" in team.run("backup", "out.zip", status=2).stderr

    assert [person["name"] for person in team.json("user", "list")] == ["kim"]
    assert not (team.folder / "out.zip").exists()
