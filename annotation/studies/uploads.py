"""The two jobs behind the upload page: preview a file, then import it."""

import shutil
import time
import uuid
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.conf import settings

from annotation.studies.imports import import_outputs_file, import_ratings, import_votes
from annotation.studies.lifecycle import Plan
from scoring.errors import BadInput
from scoring.evalsets.drafts import add_cases
from scoring.formats.cases import read_cases
from scoring.formats.outputs import read_outputs
from scoring.formats.ratings import read_ratings
from scoring.formats.votes import read_votes
from scoring.jobs.running import Progress
from scoring.names import counted
from scoring.ratings.models import Rubric
from scoring.runs.blinding import printable
from scoring.runs.checks import check_reply

KEPT_FOR_S = 24 * 3600
SHOWN_ROWS = 8
MOST_TYPED_PROMPTS = 500
READERS = {"ratings": read_ratings, "votes": read_votes, "cases": read_cases}
SHOWN_COLUMNS = {
    "ratings": ("item", "case", "model", "rater", "rater_kind", "dimension", "score"),
    "votes": ("case", "model_a", "model_b", "rater", "rater_kind", "winner"),
    "cases": ("case", "prompt", "kind", "private"),
}


def uploads() -> Path:
    return settings.WORKSPACE / "uploads"


def keep_upload(files: list[tuple[str, IO[bytes]]]) -> str:
    """Store a file, or a folder's files by their paths. Gives what to read, under `uploads`."""
    for old in uploads().glob("*"):
        if old.stat().st_mtime < time.time() - KEPT_FOR_S:
            shutil.rmtree(old, ignore_errors=True)
    folder = uuid.uuid4().hex
    paths = [PurePosixPath(name) for name, _ in files]
    if any(path.is_absolute() or ".." in path.parts or not path.name for path in paths):
        raise BadInput("A file's path leaves the folder that was uploaded.")
    for path, (name, content) in zip(paths, files, strict=True):
        target = uploads() / folder / path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        except (OSError, ValueError) as error:
            shutil.rmtree(uploads() / folder, ignore_errors=True)
            raise BadInput(f"“{printable(name)}” could not be stored.") from error
    return f"{folder}/{paths[0].parts[0]}"


def preview(progress: Progress, *, upload: str, what: str) -> dict[str, Any]:
    """Reads the whole file, so that a bad one is refused before anything is asked of the lead."""
    path = uploads() / upload
    if what == "outputs":
        return _preview_outputs(path, progress)
    rows: Iterable[Any] = READERS[what](path, progress=progress)
    shown: list[list[str]] = []
    count = 0
    for count, row in enumerate(rows, 1):
        if count <= SHOWN_ROWS:
            values = (getattr(row, column) for column in SHOWN_COLUMNS[what])
            shown.append(["" if value is None else str(value)[:200] for value in values])
    noun = "score" if what == "ratings" else what.removesuffix("s")
    return {"summary": counted(count, noun), "columns": SHOWN_COLUMNS[what], "rows": shown}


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
    path = uploads() / upload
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
    shutil.rmtree(path.parent, ignore_errors=True)
    return result
