"""Cases collected from a log: held for a preview, then accepted into a draft.

An uploaded log lives in a folder of its own, and is replaced there by its masked cases.
"""

import json
import shutil
import time
from collections.abc import Collection as Many
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.evalsets.drafts import CasesAdded, add_cases
from scoring.evalsets.models import EvalSet, Member
from scoring.evalsets.versions import newest
from scoring.formats.cases import CaseRow
from scoring.jobs.models import Job
from scoring.jobs.running import Cancelled, Progress, work_name
from scoring.names import counted

LOG, CASES = "raw-log", "masked-cases.jsonl"
LOG_KEPT_FOR_S = 3600


@dataclass(frozen=True)
class Accepted:
    added: CasesAdded
    known: int  # Near duplicates of cases that the set has from an earlier log.

    def __str__(self) -> str:
        known = (
            f" {counted(self.known, 'other was', 'others were')} merged with a case that it has."
        )
        return str(self.added) + (known if self.known else "")


def accept(
    cases: Iterable[CaseRow], *, set_name: str, whole: bool, private: bool = False, by: str
) -> Accepted:
    """Cases of a file that was taken `whole` count as imported, and none is merged."""
    origin = Member.Origin.IMPORTED if whole else Member.Origin.COLLECTED
    rows = [replace(case, origin=origin.value, private=private) for case in cases]
    if not rows:
        raise BadInput("Every case was left out, so there is nothing to accept.")
    eval_set = EvalSet.objects.filter(name=" ".join(set_name.split())).first()
    new = _not_in(eval_set, rows) if eval_set and not whole else rows
    with exclusive():
        added = add_cases(new, set_name=set_name)
        record("collected", f"{counted(len(new), 'case')} into {added.draft}", by=by)
    return Accepted(added, len(rows) - len(new))


def _not_in(eval_set: EvalSet, rows: list[CaseRow]) -> list[CaseRow]:
    """A frequent request is in every month's log, and still belongs in the set once."""
    from scoring.traffic.duplicates import essence

    collected = newest(eval_set).members.filter(origin=Member.Origin.COLLECTED)
    known = {essence(p): name for name, p in collected.values_list("name", "case__prompt")}
    return [row for row in rows if known.get(essence(row.prompt), row.case) == row.case]


def preview_log(progress: Progress, *, folder: str, options: dict[str, Any]) -> dict[str, Any]:
    """A job. After a refusal the log stays, so that the lead can correct the mapping."""
    from scoring.traffic.collect import collect
    from scoring.traffic.options import Options

    try:
        found = collect(log_in(Path(folder)), Options.from_json(options), progress)
    except Cancelled:
        discard(Path(folder))
        raise
    _hold(Path(folder), found.cases)
    Path(folder, LOG).unlink(missing_ok=True)
    return replace(found, cases=[]).to_json()


def accept_held(progress: Progress, *, folder: str, **terms: Any) -> dict[str, Any]:
    """A job."""
    accepted = accept(held(Path(folder)), **terms)
    discard(Path(folder))
    return {"said": str(accepted), "set": accepted.added.draft.eval_set_id}


def log_in(folder: Path) -> Path:
    if not (folder / LOG).exists():
        raise BadInput("That log has been deleted. Upload it again to collect from it.")
    return folder / LOG


def held(folder: Path, start: int = 0, stop: int | None = None) -> Iterator[CaseRow]:
    with _held_file(folder).open() as lines:
        yield from (CaseRow(**json.loads(line)) for line in islice(lines, start, stop))


def held_count(folder: Path) -> int:
    with _held_file(folder).open("rb") as lines:
        return sum(1 for _ in lines)


def leave_out(folder: Path, rows: Many[int]) -> None:
    """By their rows in the log."""
    _hold(folder, [case for case in held(folder) if case.row not in rows])


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def sweep_logs(uploads: Path) -> None:
    """Delete logs that were uploaded and never collected."""
    for log in uploads.glob(f"*/{LOG}"):
        with suppress(FileNotFoundError):
            is_old = log.stat().st_mtime < time.time() - LOG_KEPT_FOR_S
            if is_old and not any(job.is_active for job in previews_of(log.parent)):
                discard(log.parent)


def previews_of(folder: Path) -> QuerySet[Job]:
    jobs = Job.objects.filter(work=work_name(preview_log), arguments__folder=str(folder))
    return jobs.order_by("pk")


def _held_file(folder: Path) -> Path:
    if not (folder / CASES).exists():
        raise BadInput("These cases were accepted or discarded, or have expired.")
    return folder / CASES


def _hold(folder: Path, cases: list[CaseRow]) -> None:
    part = folder / f"{CASES}.part"
    with part.open("w") as stream:
        stream.writelines(f"{json.dumps(asdict(case))}\n" for case in cases)
    part.replace(folder / CASES)
