"""A version as files for git: the same bytes each time, and one line for each case."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from scoring.errors import BadInput
from scoring.evalsets.cases import private_cases
from scoring.evalsets.exporting import private_count, record_export
from scoring.evalsets.models import Version
from scoring.evalsets.versions import CASE_COLUMNS, CONTENT, hash_of
from scoring.formats.rubrics import rubric_to_yaml
from scoring.providers.tables import Template
from scoring.ratings.models import Population, Rubric
from scoring.ratings.rubrics import default_rubric

FORMAT = 1
MANIFEST, CASES, RUBRIC, TEMPLATES = "set.json", "cases.jsonl", "rubric.yaml", "templates.toml"
SCENES = "scenes-{}.yaml"

Files = dict[str, Iterable[str]]


def files_of(
    version: Version,
    *,
    templates: Mapping[str, Template],
    rubric: Rubric | None,
    include_private: bool,
    by: str,
) -> Files:
    """By default, the rubric is the one that the set's outputs were last reviewed under."""
    if version.number is None:
        raise BadInput(f"{version} has no hash yet. Publish it first.")
    members = version.members.all()
    if not include_private:
        members = members.exclude(case__in=private_cases())
    private, scenes = private_count(version), version.eval_set.scene_templates
    manifest = {
        "format": FORMAT,
        "set": version.eval_set.name,
        "version": version.number,
        "hash": version.hash,
        "private_cases_withheld": 0 if include_private else private,
        "hash_of_these_cases": hash_of(members.values_list("case__hash", *CONTENT).iterator()),
        "scene_templates": len(scenes),
    }
    record_export(f"{version} for git", by=by, private=private if include_private else 0)
    return {
        CASES: _lines(members),
        RUBRIC: [rubric_to_yaml((rubric or _usual_rubric(version)).spec)],
        TEMPLATES: ["\n".join(_as_toml(templates[name]) for name in sorted(templates))],
        **{SCENES.format(place): [text] for place, text in enumerate(reversed(scenes), 1)},
        MANIFEST: [json.dumps(manifest, indent=2, ensure_ascii=False), "\n"],
    }


def write_folder(files: Files, folder: Path) -> None:
    """Over an earlier export if there is one. Other files are left alone."""
    try:
        taken = [name for name in files if (folder / name).exists()]
        if taken and MANIFEST not in taken:
            raise BadInput(f"{folder} has a {taken[0]} that no export wrote. Choose another.")
        folder.mkdir(parents=True, exist_ok=True)
        parts = {name: folder / f".{name}.part" for name in files}
        try:
            for name, part in parts.items():
                with part.open("wb") as stream:
                    stream.writelines(text.encode() for text in files[name])
            for name, part in parts.items():
                part.replace(folder / name)
        finally:
            for part in parts.values():
                part.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"Can't write to {folder}: {error.strerror}.") from error


def as_zip(files: Files) -> IO[bytes]:
    stream = TemporaryFile()  # noqa: SIM115 (the caller sends it, then closes it)
    with ZipFile(stream, "w") as archive:
        for name, texts in files.items():
            entry = ZipInfo(name)  # With a fixed date, so that the zip is stable too.
            entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o644 << 16
            with archive.open(entry, "w", force_zip64=True) as member:
                member.writelines(text.encode() for text in texts)
    stream.seek(0)
    return stream


def _lines(members: Any) -> Iterator[str]:
    # Sorted here: databases differ in how they order text.
    later = set(
        members.filter(private=False, case__in=private_cases()).values_list("name", flat=True)
    )
    rows = members.values_list("name", "case__prompt", "case__kind", "case__expect", *CONTENT)
    lines = {}
    for row in rows.iterator():
        # `private` is part of the hash, so a later version's secret needs a key of its own.
        case = dict(zip(CASE_COLUMNS, row, strict=True))
        case |= {"private_since": True} if row[0] in later else {}
        pairs = (f'"{key}": {_json(value)}' for key, value in case.items())
        lines[row[0]] = f"{{{', '.join(pairs)}}}\n"
    yield from map(lines.__getitem__, sorted(lines))


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _as_toml(template: Template) -> str:
    """A JSON string is a TOML string too, once DEL is escaped."""
    name, system, user = (
        _json(text).replace("\x7f", "\\u007f")
        for text in (template.name, template.system, template.user)
    )
    return f"[templates.{name}]\nsystem = {system}\nuser = {user}\n"


def _usual_rubric(version: Version) -> Rubric:
    reviewed = Population.objects.filter(items__output__run__set_version=version)
    last = reviewed.filter(rubric__inferred=False).order_by("-pk").first()
    return last.rubric if last else default_rubric()
