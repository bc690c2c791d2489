"""Work on a set that can take long. Each job gives the set's id, and a sentence for its lead."""

from typing import Any

from scoring.errors import BadInput
from scoring.evalsets import editing
from scoring.evalsets.browsing import Search
from scoring.evalsets.models import Version
from scoring.evalsets.versions import find_set
from scoring.jobs.running import Progress
from scoring.names import counted

Result = dict[str, Any]
SHOWN_NAMES = 50


def bulk_edit(
    progress: Progress,
    *,
    set_name: str,
    action: str,
    by: str,
    names: dict[str, str | None],
    search: dict[str, Any] | None = None,
    seen: str | None = None,
    tags: dict[str, str | None] | None = None,
) -> Result:
    selection = editing.Selection(names, None if search is None else Search(**search), seen)
    match action:
        case "tag":
            count, done = editing.tag(set_name, selection, tags or {}, by=by), "Tagged {}"
        case "retire":
            count, done = editing.retire(set_name, selection, by=by), "Retired {}"
        case "private":
            count, done = editing.make_private(set_name, selection, by=by), "Made {} private"
        case "public":
            count, done = editing.make_public(set_name, selection, by=by), "Made {} public"
        case _:
            raise BadInput("Choose what to do with the cases.")
    return _said(set_name, f"{done.format(counted(count, 'case'))} in the draft.")


def hold_back(progress: Progress, *, set_name: str, seed: int | None, **terms: Any) -> Result:
    from scoring.evalsets.generating import new_seed

    seed = new_seed() if seed is None else seed
    count = editing.hold_back_half(set_name, seed=seed, **terms)
    return _said(set_name, f"Made {counted(count, 'case')} private in the draft, by seed {seed}.")


def rotate(progress: Progress, *, set_name: str, scenes: str = "", **terms: Any) -> Result:
    """`scenes` holds the bytes of a templates file, in hexadecimal."""
    from scoring.evalsets import rotation

    done = rotation.rotate(set_name, templates=bytes.fromhex(scenes), progress=progress, **terms)
    return _said(set_name, str(done))


def work_out_results(progress: Progress, *, version: int) -> Result:
    """What the health page shows of `results`."""
    from scoring.evalsets.results import results

    if (stored := Version.objects.filter(pk=version).first()) is None:
        raise BadInput("That draft was discarded.")
    found = results(stored, progress).as_json()
    for key in ("all_pass", "all_fail"):
        found[key] = {"count": len(found[key]), "names": found[key][:SHOWN_NAMES]}
    return found


def _said(set_name: str, sentence: str) -> Result:
    return {"set": find_set(set_name).pk, "said": sentence}
