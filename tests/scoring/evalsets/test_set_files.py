import json
import tomllib

import pytest

from annotation.studies.exports import export
from scoring.errors import BadInput
from scoring.evalsets import editing, set_files, versions
from scoring.evalsets.cases import is_private
from scoring.evalsets.exporting import export_cases
from scoring.evalsets.generating import add_probes
from scoring.evalsets.models import EvalSet, PrivateCase
from scoring.evalsets.set_import import import_set
from scoring.providers.tables import Template
from tests.making_sets import add, answer, case, contents, logged, published

pytestmark = pytest.mark.django_db
ODD = 'A "quote", \\ é 😀\u2028\x7f\r\n and a space '
TEMPLATES = {"a.b": Template(name="a.b", system=ODD, user="{prompt}")}


def files(version, private=True):
    terms = {"templates": TEMPLATES, "rubric": None, "include_private": private, "by": "lee"}
    return set_files.files_of(version, **terms)


def written(version, folder, private=True):
    set_files.write_folder(files(version, private), folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def read(path, **terms):
    return import_set(path, **{"templates": {}, "by": "kim", "set_name": "copy"} | terms)


def test_a_version_imports_with_the_same_hash_and_exports_the_same_files(tmp_path):
    add_probes(4, set_name="qa", seed=1, templates=b"poses: {flying: flying}")
    version = published(case("é", prompt=ODD, private=True, regression=[{"check": "exact"}]))
    first = written(version, tmp_path / "one")

    done = read(tmp_path / "one")

    assert (done.version.hash, done.templates_to_copy) == (version.hash, ["a.b"])
    second = written(done.version, tmp_path / "two")
    assert second | {"set.json": b""} == first | {"set.json": b""}
    assert tomllib.loads(first["templates.toml"].decode())["templates"]["a.b"]["system"] == ODD
    assert first["scenes-1.yaml"] == b"poses: {flying: flying}"
    again = read(tmp_path / "one", templates=TEMPLATES)
    assert (again.is_new, again.templates_to_copy, again.rubric) == (False, [], done.rubric)


def test_one_edit_changes_one_line(tmp_path):
    before = written(published("c", "a", "b"), tmp_path)["cases.jsonl"].splitlines()
    after = written(published(case("b", topic="x")), tmp_path)["cases.jsonl"].splitlines()
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, True]


def test_a_zip_and_a_checkout_with_windows_line_ends_keep_the_hash(tmp_path):
    version = published("a", "b")
    with set_files.as_zip(files(version)) as stream:
        (tmp_path / "set.zip").write_bytes(stream.read())
    for name, data in written(version, tmp_path / "git").items():
        (tmp_path / "git" / name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert read(tmp_path / "set.zip").version.hash == version.hash
    assert read(tmp_path / "git", set_name="windows").version.hash == version.hash


def test_edited_files_are_refused_unless_they_are_to_be_a_draft(tmp_path):
    lines = written(published("a", "b"), tmp_path)["cases.jsonl"].splitlines()
    (tmp_path / "cases.jsonl").write_bytes(lines[0])
    with pytest.raises(BadInput, match="edited"):
        read(tmp_path)
    draft = read(tmp_path, set_name="qa", as_draft=True).version
    assert (draft.number, list(contents(draft))) == (None, ["a"])


def test_an_import_never_replaces_unpublished_work(tmp_path):
    written(published("a"), tmp_path)
    add("mine", to="copy")
    with pytest.raises(BadInput, match="has changes"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["set.json", "cases.jsonl", "rubric.yaml", "templates.toml"])
@pytest.mark.parametrize("data", [b"\xff\x00", b"[1, 2]", b'{"templates": 1}', None])
def test_a_damaged_file_is_named_and_nothing_is_stored(tmp_path, name, data):
    written(published("a"), tmp_path)
    (tmp_path / name).write_bytes(data) if data else (tmp_path / name).unlink()
    with pytest.raises(BadInput, match=name):
        read(tmp_path)
    assert EvalSet.objects.count() == 1


def test_an_export_does_not_overwrite_someone_elses_file(tmp_path):
    (tmp_path / "cases.jsonl").write_text("mine")
    with pytest.raises(BadInput, match="no export wrote"):
        written(published("a"), tmp_path)


def test_private_cases_leave_only_when_asked_for_and_that_is_logged(tmp_path):
    version = published("open", case("hidden", private=True))
    study = answer("m", {"open": ["yes"], "hidden": ["yes"]})

    def everything(private):
        terms = {"format": "jsonl", "include_private": private, "by": "lee"}
        tables = [export_cases(version, **terms), export("outputs", study, **terms)]
        folder = written(version, tmp_path / str(private), private).values()
        return [b"hidden" in b"".join(chunks) for chunks in (*tables, folder)]

    assert everything(False) == [False] * 3
    assert (len(logged("exported")), logged("released private cases")) == (3, [])
    assert "1 private case" in str(read(tmp_path / "False"))
    assert everything(True) == [True] * 3
    assert [subject[:9] for _, subject in logged("released private cases")] == ["1 case in"] * 3


def test_a_case_made_private_later_is_secret_in_old_versions_and_their_copies(tmp_path):
    version = published("a", "b")
    editing.make_private("qa", editing.Selection({"b": None}), by="lee")
    assert [row["case"] for row in versions.case_rows(version, include_private=False)] == ["a"]
    assert contents(version)["b"]["private"]
    assert json.loads(written(version, tmp_path)["set.json"])["hash"] == version.hash
    PrivateCase.objects.all().delete()  # As in a workspace that has never seen it.
    copy = read(tmp_path).version
    assert copy.hash == version.hash
    assert is_private(copy.members.get(name="b").case_id)
