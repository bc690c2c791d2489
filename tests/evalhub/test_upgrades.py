import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import pytest

from evalhub.backups.layout import MANIFEST
from tests.fixtures.make_release import ARTIFACT, RELEASES, answers
from tests.workspaces import Workspace, free_port

MANAGE = Path(__file__).parents[2] / "manage.py"
each_release = pytest.mark.parametrize(
    "release", sorted({version("evalhub"), *(folder.name for folder in RELEASES.iterdir())})
)


def python(workspace, *words, **environment):
    command, environment = [sys.executable, *words], workspace.environment | environment
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    return done.stdout


@each_release
def test_a_workspace_of_each_release_opens_and_says_the_same(workspace, release):
    workspace.environment["DATABASE_URL"] = ""
    workspace.home.mkdir()
    with closing(sqlite3.connect(workspace.home / "evalhub.sqlite3")) as database:
        database.executescript((RELEASES / release / "evalhub.sql").read_text(encoding="utf-8"))

    found = answers(workspace)

    for name, rows in json.loads((RELEASES / release / "answers.json").read_text()).items():
        # A later release may add keys.
        kept = [{key: new[key] for key in old} for old, new in zip(rows, found[name], strict=True)]
        assert kept == rows != []
    workspace.run("backup", "again.zip")  # It reads every column of every table.


@each_release
def test_a_backup_of_each_release_restores(workspace, release):
    workspace.run("restore", RELEASES / release / "backup.zip")

    scores = [row["score"] for row in workspace.export("ratings") if row["rater"] == "ann"]
    assert sum(filter(None, scores)) == 6 * (1 + 2 + 3 + 2)
    assert (workspace.home / ARTIFACT).read_text() == "A simulated artifact.\n"


DESCRIBE = """
from django.db import connection as c
with c.cursor() as cursor:
    # Django itself gives this unused table a wider id when it migrates.
    for table in set(c.introspection.table_names()) - {"auth_group_permissions"}:
        for column in c.introspection.get_table_description(cursor, table):
            print(table, column.name, column.type_code, column.null_ok, column.default)
        for rule in c.introspection.get_constraints(cursor, table).values():
            print(table, sorted(rule.items()))
    cursor.execute("SELECT app, name FROM django_migrations")
    print(*cursor.fetchall(), sep="\\n")
"""


def test_a_new_workspace_has_the_schema_that_the_migrations_make(workspace, tmp_path):
    migrated = Workspace(tmp_path / "migrated")
    python(migrated, MANAGE, "migrate")
    workspace.run("user", "list")

    made, wanted = (python(each, MANAGE, "shell", "-c", DESCRIBE) for each in (workspace, migrated))

    assert "studies_slot" in made
    assert sorted(made.splitlines()) == sorted(wanted.splitlines())


def test_an_upgrade_backs_up_once_first_and_an_older_program_goes_back_to_that(workspace):
    workspace.run("user", "add", "lee", "--role", "lead")
    assert not (workspace.home / "backups").exists()
    python(workspace, MANAGE, "migrate", "auth", "0011")  # As an earlier release left it.

    command = workspace.command("user", "list")
    together = [subprocess.Popen(command, env=workspace.environment) for _ in range(2)]

    assert [process.wait() for process in together] == [0, 0]
    [backup] = (workspace.home / "backups").iterdir()
    migrations = json.loads(ZipFile(backup).read(MANIFEST))["migrations"]
    assert max(name for app, name in migrations if app == "auth").startswith("0011")

    as_a_newer_release = (
        "from django.db import connection as c; c.cursor().execute('CREATE TABLE runs_x (x int)');"
        "from django.db.migrations.recorder import MigrationRecorder as R;"
        "R(c).record_applied('runs', '9999_later')"
    )
    python(workspace, MANAGE, "shell", "-c", as_a_newer_release)

    assert "A newer evalhub" in workspace.run("user", "list", status=2).stderr
    workspace.run("restore", backup, "--replace")
    done = workspace.run("user", "list")
    assert ("lee" in done.stdout, done.stderr) == (True, "")


def test_the_demo_leaves_a_teams_services_alone_and_follows_the_schema(workspace):
    nowhere = f"127.0.0.1:{free_port()}"
    team = {
        "DATABASE_URL": f"postgresql://{nowhere}/team",
        "REDIS_URL": f"redis://{nowhere}",
        "CELERY_BROKER_URL": f"redis://{nowhere}",
        "EVALHUB_S3_URL": "s3://team",
        "AWS_ENDPOINT_URL": f"http://{nowhere}",
        "AWS_ACCESS_KEY_ID": "tests",
        "AWS_SECRET_ACCESS_KEY": "not-a-secret",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    (demo := workspace.home / "demo").mkdir(parents=True)
    (demo / "complete").write_text("another schema")
    (demo / "evalhub.sqlite3").write_text("of no use")
    script = (
        "from evalhub.demo import enter_demo; enter_demo(reset=False);"
        "from django.conf import settings as s; from evalhub.celery import app;"
        "print(s.DATABASES['default']['NAME'], app.conf.broker_url, sep='\\n');"
        "print(s.STORAGES['default']['OPTIONS']['location'])"
    )

    places = python(workspace, "-c", script, **team).splitlines()

    database, broker, artifacts = places
    assert (str(demo) in database, broker, str(demo) in artifacts) == (
        True,
        "memory://localhost/",
        True,
    )


def test_the_settings_for_a_tls_proxy_pass_djangos_deployment_checks(workspace):
    tls = {"EVALHUB_BEHIND_TLS": "1", "EVALHUB_ALLOWED_HOSTS": "evalhub.example.com"}

    said = python(workspace, MANAGE, "check", "--deploy", "--fail-level", "DEBUG", **tls)

    assert "no issues (0 silenced)" in said


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("mysql://127.0.0.1/team", "must start with"),
        ("postgres://u:pw@127.0.0.1:{}/x", "Can't open"),
    ],
)
def test_a_wrong_database_address_is_a_plain_refusal(workspace, url, cause):
    workspace.environment["DATABASE_URL"] = url.format(free_port())

    said = workspace.run("user", "list", status=2).stderr

    assert cause in said
    assert "pw" not in said
