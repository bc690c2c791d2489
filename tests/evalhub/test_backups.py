import json
import random
import stat
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import QuerySet

from evalhub.backups import writing
from evalhub.backups.layout import MANIFEST
from evalhub.backups.restoring import restore
from evalhub.backups.writing import Backup
from scoring.activity.log import entries, record
from scoring.errors import BadInput
from scoring.runs.models import Output
from tests import making
from tests.folders import own_folders  # noqa: F401

pytestmark = pytest.mark.django_db(transaction=True)


def everything():
    """Every row of every installed app as the ORM reads it, the log aside."""
    models = apps.get_models(include_auto_created=True)
    tables = {m._meta.db_table: list(QuerySet(m).order_by("pk").values()) for m in models}
    return tables | {"activity_entry": None}


@pytest.fixture
def saved(lead, tmp_path, settings):
    odd = {"case": "odd", "prompt": "Line\u2028one\n😀", "model": "m", "output": "\0\ud800"}
    making.import_outputs([*making.grid(), odd], overlap=1)
    making.review(lead, (1, 2, 3, None, 2), limit=4, comment='a "quoted" \\u0000')
    default_storage.save("pictures/ab/cd.png", ContentFile(b"\x89PNG"))
    (settings.WORKSPACE / "evalhub.toml").write_text("# ours")
    Backup().save(path := tmp_path / "saved.zip")
    return path


def edited(path, name, edit):
    with ZipFile(path) as source, ZipFile(copy := path.with_name("edited.zip"), "w") as target:
        for member in source.namelist():
            content = source.read(member)
            target.writestr(member, edit(content) if member == name else content)
    return copy


def test_a_restore_brings_back_every_row_and_file_but_only_when_asked(saved, lead, settings):
    then = everything()
    making.review(lead)
    default_storage.delete("pictures/ab/cd.png")
    (settings.WORKSPACE / "evalhub.toml").write_text("# changed")
    now = everything()

    with pytest.raises(BadInput, match="--replace"):
        restore(saved, replace=False, by="test")
    assert everything() == now != then

    restore(saved, replace=True, by="test")

    assert everything() == then
    assert (settings.WORKSPACE / "artifacts/pictures/ab/cd.png").read_bytes() == b"\x89PNG"
    assert (settings.WORKSPACE / "evalhub.toml").read_text() == "# ours"
    assert len(making.review(lead)) == 2  # New rows get new ids.
    assert entries().first().action == "restored"


def test_a_restore_leaves_another_programs_tables_alone(saved):
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE auth_theirs AS SELECT 7 AS n")
        try:
            restore(saved, replace=True, by="test")

            assert cursor.execute("SELECT n FROM auth_theirs").fetchall() == [(7,)]
        finally:
            cursor.execute("DROP TABLE IF EXISTS auth_theirs")


def test_an_infinite_number_survives(lead, tmp_path):
    making.import_outputs(making.grid(cases=1))
    Output.objects.update(latency_ms=float("inf"))
    Backup().save(tmp_path / "saved.zip")

    restore(tmp_path / "saved.zip", replace=True, by="test")

    assert set(Output.objects.values_list("latency_ms", flat=True)) == {float("inf")}


def test_a_backup_is_of_one_moment_and_holds_nobody_up(lead, monkeypatch):
    making.import_outputs(making.grid(), overlap=1)
    record("noted", random.Random(1).randbytes(100_000).hex(), by="test")
    monkeypatch.setattr(writing, "PIECE_BYTES", 1)
    pieces = iter(Backup())
    first = next(pieces)

    assert len(making.review(lead)) == 6

    archive = ZipFile(BytesIO(first + b"".join(pieces)))
    assert len(first) < 1000
    assert archive.read("tables/ratings_rating.jsonl") == b""
    assert archive.read("tables/studies_assignment.jsonl") == b""
    assert archive.read("tables/studies_slot.jsonl").count(b"\n") == 6


def test_a_restore_that_fails_late_changes_nothing(saved, lead, settings):
    making.review(lead)
    default_storage.save("pictures/ab/cd.png", ContentFile(b"newer"))
    (settings.WORKSPACE / "evalhub.toml").unlink()
    (settings.WORKSPACE / "evalhub.toml").mkdir()  # The last file of all can't be written.
    orphans = edited(saved, "tables/runs_run.jsonl", lambda rows: rows.replace(b"[", b"[99", 1))
    before = everything()

    for backup in (saved, orphans):
        with pytest.raises(BadInput, match="Nothing was restored"):
            restore(backup, replace=True, by="test")

        assert everything() == before
        assert (settings.WORKSPACE / "artifacts/pictures/ab/cd.png").read_bytes() == b"newer"


def test_a_damaged_foreign_or_newer_file_is_refused(saved, tmp_path):
    def newer(manifest):
        return json.dumps(json.loads(manifest) | {"migrations": [["runs", "9999_later"]]})

    whole = saved.read_bytes()
    flipped = whole.index(b"tables/runs_reply.jsonl") + 60
    files = {
        "not a file that": b"case,prompt\n",
        "cut off": whole[:-100],
        "damaged": whole[:flipped] + bytes([whole[flipped] ^ 1]) + whole[flipped + 1 :],
        "newer evalhub": edited(saved, MANIFEST, newer).read_bytes(),
    }
    for cause, content in files.items():
        (tmp_path / "given").write_bytes(content)
        with pytest.raises(BadInput, match=cause):
            restore(tmp_path / "given", replace=True, by="test")
    with pytest.raises(BadInput, match="No such file"):
        restore(tmp_path / "absent", replace=True, by="test")


def test_a_backup_is_private_and_replaces_only_a_backup(saved, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")

    Backup().save(saved)
    with pytest.raises(BadInput, match="not a backup"):
        Backup().save(notes)

    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert notes.read_text() == "mine"


def test_a_lead_downloads_a_backup_with_no_key_in_it(as_lead, person, signed_in, settings):
    default_storage.save("uploads/raw", ContentFile(b"unmasked logs"))
    assert signed_in(person("ann")).post("/people/backup").status_code == 403

    archive = ZipFile(BytesIO(b"".join(as_lead.post("/people/backup").streaming_content)))

    content = b"".join(map(archive.read, archive.namelist())).decode()
    assert '"ann"' in content
    for secret in (as_lead.session.session_key, settings.SECRET_KEY, "unmasked logs"):
        assert secret not in content
    assert (entries().first().by, entries().first().action) == ("lee", "downloaded")
