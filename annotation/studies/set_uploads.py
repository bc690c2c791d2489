"""The job behind uploading a set's exported files."""

from typing import Any

from django.conf import settings

from annotation.studies.uploads import discard_upload, fetch_upload
from scoring.errors import BadInput
from scoring.jobs.running import Cancelled, Progress


def import_files(progress: Progress, *, upload: str, **terms: Any) -> dict[str, Any]:
    from scoring.evalsets.set_import import import_set
    from scoring.providers.config import load_config

    try:
        templates = load_config(settings.WORKSPACE).templates
        done = import_set(fetch_upload(upload), templates=templates, progress=progress, **terms)
    except (BadInput, Cancelled):  # A job that is only put back still needs its file.
        discard_upload(upload)
        raise
    discard_upload(upload)
    return {"set": done.version.eval_set_id, "said": str(done)}
