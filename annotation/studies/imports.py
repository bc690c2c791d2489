"""Bringing a file of outputs into a study, all or nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from annotation.studies.lifecycle import Plan, create_study, extend, set_overlap, study_named
from annotation.studies.models import Study
from scoring.errors import BadInput
from scoring.evalsets.models import Version
from scoring.evalsets.versions import find_version
from scoring.formats.outputs import OutputRow
from scoring.names import clean_name, counted
from scoring.runs.arrivals import Arrival, arrivals, arrivals_in
from scoring.runs.checks import check_title
from scoring.runs.importing import storing


@dataclass(frozen=True)
class Imported:
    study: Study
    sentences: list[str]

    def __str__(self) -> str:
        return " ".join(self.sentences)


def import_outputs_file(
    path: Path,
    *,
    study_name: str,
    plan: Plan,
    set_name: str | None = None,
    prompts: Mapping[str, str] | None = None,
    progress: Callable[[float], None] | None = None,
) -> Imported:
    version = _version(set_name)
    batches = arrivals_in(path, version, prompts, progress)
    return _store(batches, source=path.name, study_name=study_name, plan=plan, version=version)


def import_outputs(
    rows: Iterable[OutputRow],
    *,
    source: str,
    study_name: str,
    plan: Plan,
    set_name: str | None = None,
) -> Imported:
    version = _version(set_name)
    batches = arrivals(rows, version)
    return _store(batches, source=source, study_name=study_name, plan=plan, version=version)


def _version(set_name: str | None) -> Version | None:
    return find_version(set_name, or_draft=True) if set_name else None


def _store(
    batches: Iterable[list[Arrival]],
    *,
    source: str,
    study_name: str,
    plan: Plan,
    version: Version | None,
) -> Imported:
    """Store the outputs, and open a study on them or add them to it."""
    study_name = clean_name(study_name, "study")
    with storing(batches, source=source, set_version=version) as stored:
        if study := study_named(study_name):
            _refuse_other_plan(study, plan)
            if plan.overlap is not None:
                set_overlap(study, plan.overlap)
        else:
            study = create_study(study_name, plan, stored.output_ids)
        wave = extend(study, output_ids=stored.output_ids, cases=plan.cases)
    said = [f"Stored {counted(len(stored.new), 'output')} in {counted(len(stored.runs), 'run')}."]
    if stored.reused:
        said.append(f"{counted(len(stored.reused), 'output was', 'outputs were')} there already.")
    if stored.failed:
        checks = Counter(check for failed in stored.failed.values() for check in failed)
        why = ", ".join(f"{check_title(check)}: {count:,}" for check, count in checks.items())
        said.append(f"Queued {counted(len(stored.failed), 'failure')} ({why}).")
    unit = "pair" if study.is_side_by_side else "output"
    said.append(f"“{study}” has {counted(study.size, unit)} to review.")
    if wave.unmixed:
        said.append(unmixed_warning(wave.unmixed))
    return Imported(study, said)


def unmixed_warning(models: Iterable[str]) -> str:
    return (
        "Too few unrated outputs of other models are left to mix with those of "
        f"{', '.join(models)}: don't tell reviewers which model was added."
    )


def _refuse_other_plan(study: Study, plan: Plan) -> None:
    """Kind, rubric and seed are fixed when a study opens."""
    differs = plan.rubric not in (None, study.rubric) or plan.seed not in (None, study.seed)
    if differs or (plan.kind == Study.Kind.VOTES and not study.is_side_by_side):
        raise BadInput(f"“{study}” exists, with another kind, rubric or seed. Name a new study.")
