"""The two jobs behind the upload page: preview a file, then import it."""

import shutil
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Count, Q

from annotation.studies.answer_imports import import_ratings, import_votes
from annotation.studies.imports import import_outputs_file
from annotation.studies.lifecycle import Plan
from annotation.studies.models import Study
from scoring.errors import BadInput
from scoring.evalsets.collecting import LOG
from scoring.evalsets.drafts import add_cases
from scoring.formats.cases import read_cases
from scoring.formats.cells import storable
from scoring.formats.columns import MissingColumns
from scoring.formats.outputs import read_outputs
from scoring.formats.ratings import read_ratings
from scoring.formats.votes import read_votes
from scoring.jobs.running import Progress
from scoring.names import counted
from scoring.outages import outage
from scoring.ratings.models import Item, Rubric
from scoring.runs.checks import check_reply

UPLOADS = "uploads"
KEPT_FOR_S = 24 * 3600
SHOWN_ROWS = 8
MATCHED_ROWS = 300
MOST_TYPED_PROMPTS = 500
READERS = {"ratings": read_ratings, "votes": read_votes, "cases": read_cases}
SHOWN_COLUMNS = {
    "ratings": ("item", "case", "model", "rater", "rater_kind", "dimension", "score"),
    "votes": ("case", "model_a", "model_b", "rater", "rater_kind", "winner"),
    "cases": ("case", "prompt", "kind", "private"),
}


def uploads() -> Path:
    """This machine's copies. A job may run on another, so it asks `fetch_upload` for its file."""
    return settings.WORKSPACE / UPLOADS


def keep_upload(files: list[tuple[str, IO[bytes]]]) -> str:
    """Store a file, or a folder's files by their paths. Gives what `fetch_upload` takes."""
    _sweep()
    folder = uuid.uuid4().hex
    paths = [PurePosixPath(name) for name, _ in files]
    if any(path.is_absolute() or ".." in path.parts or not path.name for path in paths):
        raise BadInput("A file's path leaves the folder that was uploaded.")
    try:
        for path, (_, content) in zip(paths, files, strict=True):
            target = uploads() / folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        if settings.SHARED_STORAGE and path.name != LOG:  # An unmasked log stays where it is.
            _share(folder)
    except (OSError, ValueError) as error:
        shutil.rmtree(uploads() / folder, ignore_errors=True)
        if outage(error):
            raise
        raise BadInput(f"“{storable(str(path))}” could not be stored.") from error
    return f"{folder}/{paths[0].parts[0]}"


def fetch_upload(upload: str) -> Path:
    """The upload as a local file or folder, whichever machine received it."""
    folder = uploads() / upload.partition("/")[0]
    if settings.SHARED_STORAGE and not folder.exists():
        _sweep()
        uploads().mkdir(exist_ok=True)
        with (
            suppress(FileNotFoundError),
            default_storage.open(f"{UPLOADS}/{folder.name}") as packed,
            TemporaryDirectory(dir=uploads()) as draft,
        ):
            ZipFile(packed).extractall(draft)
            with suppress(OSError):  # Another worker on this machine was quicker.
                Path(draft).rename(folder)
    if not folder.exists():
        raise BadInput("The upload has been imported, or is over a day old. Upload it again.")
    return uploads() / upload


def discard_upload(upload: str) -> None:
    folder = upload.partition("/")[0]
    shutil.rmtree(uploads() / folder, ignore_errors=True)
    if settings.SHARED_STORAGE:
        default_storage.delete(f"{UPLOADS}/{folder}")


def _share(folder: str) -> None:
    """As one object, so that another machine finds all of a folder or none of it."""
    with TemporaryFile(dir=uploads()) as packed:
        with ZipFile(packed, "w") as archive:
            for path in (uploads() / folder).rglob("*"):
                archive.write(path, path.relative_to(uploads() / folder))
        default_storage.save(f"{UPLOADS}/{folder}", File(packed))


def _sweep() -> None:
    oldest = time.time() - KEPT_FOR_S
    for folder in uploads().glob("*"):
        with suppress(FileNotFoundError):  # Another process may be sweeping too.
            if folder.stat().st_mtime < oldest:
                shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # What is missed now goes next time.
        for name in default_storage.listdir(UPLOADS)[1] if settings.SHARED_STORAGE else ():
            if default_storage.get_modified_time(f"{UPLOADS}/{name}").timestamp() < oldest:
                discard_upload(name)


def preview(progress: Progress, *, upload: str, what: str) -> dict[str, Any]:
    """Reads the whole file, so that a bad one is refused before anything is asked of the lead.

    A file that is whole, but of another kind than `what`, is taken for what it is.
    """
    path = fetch_upload(upload)
    size = sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
    try:
        return _preview_as(what, path, progress) | {"bytes": size}
    except MissingColumns:
        # Not as cases: any table with a prompt would do, and hide a column that it lacks.
        for other in sorted({"outputs", "ratings", "votes"} - {what}):
            with suppress(BadInput):
                return _preview_as(other, path, progress) | {"bytes": size}
        raise


def _preview_as(what: str, path: Path, progress: Progress) -> dict[str, Any]:
    if what == "outputs":
        return _preview_outputs(path, progress) | {"what": what}
    rows: Iterator[Any] = READERS[what](path, progress=progress)
    first, columns = list(islice(rows, MATCHED_ROWS)), SHOWN_COLUMNS[what]
    noun = "score" if what == "ratings" else what.removesuffix("s")
    return {
        "what": what,
        "summary": counted(len(first) + sum(1 for _ in rows), noun),
        "columns": columns,
        "rows": [[_cell(getattr(row, key)) for key in columns] for row in first[:SHOWN_ROWS]],
        "study": None if what == "cases" else _study_of(first, what),
    }


def _cell(value: object) -> str:
    return "" if value is None else str(value)[:200]


def _study_of(rows: list[Any], what: str) -> str | None:
    """The name of the study that has most of what these ratings or votes are about."""
    cases = Q(case_name__in={row.case for row in rows})
    if what == "votes":
        about = cases & Q(model__in={row.model_a for row in rows})
    else:
        about = cases & Q(model__in={row.model for row in rows})
        about |= Q(name__in={row.item for row in rows})
        about &= Q(population__study__kind=Study.Kind.RATINGS)
    studies = Item.objects.filter(about, gold=False).values("population", "population__study__name")
    best = studies.annotate(items=Count("pk")).order_by("items", "population").last()
    return best["population__study__name"] if best else None


def _preview_outputs(path: Path, progress: Progress) -> dict[str, Any]:
    """Shows no drawing and no case beside a model: the lead may be about to review them blind."""
    by_model: dict[str, Counter[str]] = {}
    prompts: dict[str, str] = {}
    for row in read_outputs(path, need_prompts=False, progress=progress):
        prompts.setdefault(row.case, row.prompt[:200])
        failed = check_reply(row.output, row.kind, row.expect).failed
        by_model.setdefault(row.model, Counter()).update(["outputs", *failed])
    outputs = sum(counts["outputs"] for counts in by_model.values())
    lacking = [case for case, prompt in prompts.items() if not prompt]
    return {
        "summary": (
            f"{counted(outputs, 'output')} of {counted(len(by_model), 'model')} "
            f"on {counted(len(prompts), 'case')}"
        ),
        "columns": ["Model", "Outputs", "Not parseable", "No viewBox"],
        "rows": [
            [model, *(f"{counts[key]:,}" for key in ("outputs", "parseable", "viewbox_present"))]
            for model, counts in sorted(by_model.items())[:100]
        ],
        "cases": [pair for pair in prompts.items() if pair[1]][:3],
        "lacking": lacking[:MOST_TYPED_PROMPTS],
        "lacking_more": max(0, len(lacking) - MOST_TYPED_PROMPTS),
    }


def import_upload(
    progress: Progress,
    *,
    upload: str,
    what: str,
    name: str,
    plan: dict[str, Any] | None = None,
    set_name: str | None = None,
    prompts: dict[str, str] | None = None,
) -> dict[str, Any]:
    """`name` is the study's, or for cases the set's."""
    path = fetch_upload(upload)
    if what == "cases":
        added = add_cases(read_cases(path, progress=progress), set_name=name)
        result = {"said": str(added), "set": added.draft.eval_set_id}
    else:
        if what == "ratings":
            done = import_ratings(read_ratings(path, progress=progress), study_name=name)
        elif what == "votes":
            done = import_votes(read_votes(path, progress=progress), study_name=name)
        else:
            terms = dict(plan or {})
            rubric = Rubric.objects.filter(pk=terms.pop("rubric", None)).first()
            done = import_outputs_file(
                path,
                study_name=name,
                plan=Plan(rubric=rubric, **terms),
                set_name=set_name,
                prompts=prompts,
                progress=progress,
            )
        result = {"said": str(done), "study": done.study.pk}
    discard_upload(upload)
    return result
