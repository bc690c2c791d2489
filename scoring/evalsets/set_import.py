"""Reading what `set_files` wrote, from a folder or a zip, and checking it against its hash."""

import json
import tomllib
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.evalsets import set_files
from scoring.evalsets.cases import CaseContent, store_cases
from scoring.evalsets.drafts import open_draft, publish
from scoring.evalsets.generating import remember_templates
from scoring.evalsets.models import Version, keep_private
from scoring.evalsets.tallies import Fields
from scoring.evalsets.versions import (
    CASE_COLUMNS,
    CONTENT,
    changed_count,
    hash_of,
    newest_published,
)
from scoring.evalsets.writing import write_members
from scoring.formats import cells, limits
from scoring.formats.archives import check_expansion, open_zip
from scoring.formats.expect import clean_expect, clean_tags
from scoring.formats.rubrics import RubricSpec, rubric_from_yaml, rubric_to_yaml
from scoring.formats.tables import Progress, open_file
from scoring.hashing import digest
from scoring.names import clean_name, counted
from scoring.providers.tables import Template
from scoring.ratings.models import Rubric
from scoring.ratings.rubrics import default_rubric, save_rubric

MOST_SCENE_TEMPLATES = 100
MANIFEST_TYPES = {"format": int, "set": str, "hash": str, "hash_of_these_cases": str}
MANIFEST_TYPES |= {"private_cases_withheld": int, "scene_templates": int}
CASE_TYPES = dict(zip(CASE_COLUMNS, (str, str, str, dict, dict, bool, str, list), strict=True))

Folder = Path | zipfile.Path


@dataclass(frozen=True)
class SetImported:
    version: Version
    is_new: bool
    rubric: Rubric
    withheld: int
    templates_to_copy: list[str]  # Those that this workspace's evalhub.toml lacks or has changed.

    def __str__(self) -> str:
        said = [f"Imported as {self.version}" if self.is_new else f"It is {self.version} already"]
        said[0] += f", with the hash {self.version.hash}." if self.version.hash else "."
        if self.withheld:
            cases = counted(self.withheld, "private case")
            said.append(f"The export left out {cases}, so the original has another hash.")
        said.append(f"Its rubric is {self.rubric}.")
        if names := ", ".join(self.templates_to_copy):
            said.append(f"Copy these from templates.toml to evalhub.toml: {names}.")
        return " ".join(said)


def import_set(
    path: Path,
    *,
    templates: Mapping[str, Template],
    by: str,
    set_name: str | None = None,
    as_draft: bool = False,
    progress: Progress = None,
) -> SetImported:
    """Publish the files as the set's next version. Edited files can only become its draft."""
    with _opened(path) as folder:
        with cells.within(set_files.MANIFEST):
            manifest = _typed(_small(folder, set_files.MANIFEST), MANIFEST_TYPES)
            if manifest["format"] != set_files.FORMAT:
                raise BadInput("This evalhub doesn't know its format.")
        with cells.within(set_files.RUBRIC):
            spec = rubric_from_yaml(_small(folder, set_files.RUBRIC))
        with cells.within(set_files.TEMPLATES):
            to_copy = _differing(_small(folder, set_files.TEMPLATES), templates)
        places = range(1, 1 + min(manifest["scene_templates"], MOST_SCENE_TEMPLATES))
        scenes = [_small(folder, set_files.SCENES.format(place)) for place in places]
        cases = _cases(folder, progress)
    contents = [CaseContent(c["case"], c["prompt"], c["kind"], c["expect"]) for c in cases]
    pairs = zip(contents, cases, strict=True)
    found = hash_of((digest(*content), *map(case.get, CONTENT)) for content, case in pairs)
    if found != manifest["hash_of_these_cases"] and not as_draft:
        raise BadInput(
            "The cases don't have the hash that set.json gives, so they were edited after the "
            "export. Import them as a draft instead."
        )
    name = clean_name(set_name or manifest["set"], "set")
    with exclusive():
        ids = store_cases(contents)
        keep_private(pk for pk, case in zip(ids, cases, strict=True) if case.get("private_since"))
        same = Version.objects.filter(eval_set__name=name, hash=found).order_by("pk").last()
        is_new = same is None or as_draft
        version = same if same and not as_draft else _replace_draft(name, cases, ids)
        for text in scenes:
            remember_templates(version.eval_set, text)
        if is_new and not as_draft:
            version = publish(name, by=by)
        rubric = _rubric(spec, by)
    return SetImported(version, is_new, rubric, manifest["private_cases_withheld"], to_copy)


def _replace_draft(name: str, cases: list[dict[str, Any]], ids: list[int]) -> Version:
    draft = open_draft(name)
    if changed_count(newest_published(draft.eval_set), draft):
        raise BadInput(
            f"The draft of “{name}” has changes that this would replace. Publish or discard "
            "them, or import under another name."
        )
    wanted: dict[str, Fields | None] = dict.fromkeys(draft.members.values_list("name", flat=True))
    for case, pk in zip(cases, ids, strict=True):
        wanted[case["case"]] = {"name": case["case"], "case_id": pk} | {k: case[k] for k in CONTENT}
    write_members(draft, wanted)
    return draft


def _rubric(spec: RubricSpec, by: str) -> Rubric:
    """A version that differs only in its examples, which don't travel, is the same rubric."""
    default_rubric()
    text, versions = rubric_to_yaml(spec), Rubric.objects.filter(name=spec.name).order_by("-number")
    same = (rubric for rubric in versions if rubric_to_yaml(rubric.spec) == text)
    return next(same, None) or save_rubric(spec, by=by)


@contextmanager
def _opened(path: Path) -> Iterator[Folder]:
    try:
        if path.is_dir():
            yield path
            return
        with open_file(path) as stream, open_zip(stream) as archive:
            check_expansion(archive, limits.FILE_BYTES)
            found = [n for n in archive.namelist() if n.rpartition("/")[2] == set_files.MANIFEST]
            if len(found) != 1:
                raise BadInput(
                    f"The zip must hold one exported set, with its {set_files.MANIFEST}."
                )
            yield zipfile.Path(archive, found[0].removesuffix(set_files.MANIFEST))
    except OSError as error:
        raise BadInput(f"{path.name} can't be read: {error.strerror}.") from None


def _file(folder: Folder, name: str) -> Any:
    if not ((folder / name).exists() and (folder / name).is_file()):
        raise BadInput(f"The export has no {name}.")
    return (folder / name).open("rb")


def _small(folder: Folder, name: str) -> bytes:
    with _file(folder, name) as stream:
        data = stream.read(limits.RUBRIC_BYTES + 1)
    limits.check_size(name, len(data), limits.RUBRIC_BYTES)
    return data


def _typed(data: bytes, types: Mapping[str, type]) -> dict[str, Any]:
    try:
        found = json.loads(data.decode("utf-8-sig"), object_pairs_hook=cells.unique_keys)
    except (ValueError, RecursionError):
        raise BadInput("This is not JSON in UTF-8.") from None
    for key, kind in types.items():
        if not isinstance(found, dict) or type(found.get(key)) is not kind:
            raise BadInput(f'"{key}" is missing, or is not what an export writes there.')
    return found


def _cases(folder: Folder, progress: Progress) -> list[dict[str, Any]]:
    cases: dict[str, dict[str, Any]] = {}
    with _file(folder, set_files.CASES) as stream:
        size = stream.seek(0, 2)
        stream.seek(0)
        for number, line in enumerate(iter(lambda: stream.readline(limits.ROW_SIZE), b""), 1):
            with cells.within(f"{set_files.CASES}, line {number}"):
                if len(line) == limits.ROW_SIZE:
                    raise BadInput(limits.ROW_TOO_LARGE)
                if line.strip():
                    case = _case(line)
                    if cases.setdefault(case["case"], case) is not case:
                        raise BadInput(f"The case {cells.quoted(case['case'])} is there twice.")
            if progress:
                progress(stream.tell() / size)
    if not cases:
        raise BadInput("The export has no cases. Private ones are left out unless asked for.")
    return list(cases.values())


def _case(line: bytes) -> dict[str, Any]:
    """Checked, but not tidied as other imports are: that would change the hash."""
    case = _typed(line, CASE_TYPES)
    if not (case["case"].strip() and case["prompt"].strip()) or case["kind"] not in ("svg", "text"):
        raise BadInput("A case needs a name, a prompt, and the kind svg or text.")
    if not all(isinstance(target, dict) for target in case["regression"]):
        raise BadInput('"regression" must be a list of objects.')
    return case | {
        **{key: cells.storable(case[key]) for key in ("case", "prompt", "origin")},
        "expect": clean_expect(case["expect"]),
        "tags": clean_tags(case["tags"]),
        "regression": cells.json_value(case["regression"]),
    }


def _differing(data: bytes, ours: Mapping[str, Template]) -> list[str]:
    try:
        theirs = tomllib.loads(data.decode("utf-8-sig")).get("templates", {})
        versions = {name: Template(name=name, **table).version for name, table in theirs.items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise BadInput("This is not a TOML file of [templates.NAME] tables.") from None
    return [name for name, v in versions.items() if name not in ours or ours[name].version != v]
