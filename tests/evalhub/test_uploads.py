import json
import os
import shutil
from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.studies.uploads import fetch_upload, keep_upload, uploads
from scoring.errors import BadInput
from scoring.evalsets.collecting import LOG
from scoring.ratings.rubrics import default_rubric
from scoring.runs.models import Output
from tests import making
from tests.folders import own_folders  # noqa: F401


def upload(client, rows):
    file = SimpleUploadedFile("suns.jsonl", "\n".join(map(json.dumps, rows)).encode())
    return client.post("/import/", {"what": "outputs", "file": file}).url


def confirm(client, preview, **more):
    fields = {"name": "suns", "kind": "ratings", "rubric": default_rubric().pk}
    return client.post(preview, fields | more, follow=True).text


def test_nothing_is_stored_until_the_preview_is_confirmed(as_lead):
    preview = upload(as_lead, making.grid(cases=3))

    assert "holds 6 outputs of 2 models on 3 cases" in as_lead.get(preview).text
    assert not Output.objects.exists()
    confirm(as_lead, preview)
    assert Output.objects.count() == 6
    assert not list(uploads().iterdir())
    assert "Upload it again" in confirm(as_lead, preview)


def test_uploaded_texts_get_the_rubric_for_texts(as_lead):
    preview = upload(as_lead, [row | {"kind": "text"} for row in making.grid(cases=1)])

    confirm(as_lead, preview, rubric="")

    assert default_rubric("text").populations.exists()


def test_a_bad_file_is_refused_with_its_place(as_lead):
    preview = upload(as_lead, [*making.grid(cases=1), {"prompt": "Draw.", "output": "<svg/>"}])

    page = as_lead.get(preview).text

    assert "Nothing was imported" in page
    assert "column &quot;model&quot;" in page


def test_a_folder_received_by_one_machine_is_imported_by_another(as_lead, settings):
    settings.SHARED_STORAGE = True
    paths = ["drawings/alpha/soleil é.svg", "drawings/beta/soleil é.svg"]
    files = [SimpleUploadedFile("soleil é.svg", making.svg(n).encode()) for n in (1, 2)]
    preview = as_lead.post("/import/", {"folder": files, "paths": json.dumps(paths)}).url
    shutil.rmtree(uploads())

    confirm(as_lead, preview, prompt0="Draw a sun.")

    assert sorted(Output.objects.values_list("run__model", "case__name")) == [
        ("alpha", "soleil é"),
        ("beta", "soleil é"),
    ]
    assert default_storage.listdir("uploads") == ([], [])


@pytest.mark.parametrize("name", ["../out.csv", "/tmp/out.csv", "a/../../out.csv", "", "a\0.csv"])
def test_a_path_that_is_no_file_within_the_upload_is_refused(name):
    with pytest.raises(BadInput):
        keep_upload([("fine.csv", BytesIO()), (name, BytesIO())])

    assert not list(uploads().glob("*"))


def test_uploads_are_swept_everywhere_after_a_day(settings):
    settings.SHARED_STORAGE = True
    old = keep_upload([("old.csv", BytesIO(b"old"))])
    folder = fetch_upload(old).parent
    for copy in (folder, default_storage.path(f"uploads/{folder.name}")):
        os.utime(copy, (0, 0))

    new = keep_upload([("new.csv", BytesIO(b"new"))])

    assert fetch_upload(new).read_bytes() == b"new"
    with pytest.raises(BadInput, match="Upload it again"):
        fetch_upload(old)


def test_an_unmasked_log_is_not_copied_to_the_shared_store(settings):
    settings.SHARED_STORAGE = True

    log = keep_upload([(LOG, BytesIO(b"private"))])

    assert fetch_upload(log).read_bytes() == b"private"
    assert not default_storage.exists("uploads")
