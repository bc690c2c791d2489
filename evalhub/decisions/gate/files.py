"""A candidate or a baseline that is a file."""

from pathlib import Path

from evalhub.decisions.compare.files import Progress, models_in, of_outputs
from evalhub.decisions.compare.results import Results
from evalhub.decisions.gate.baseline_file import is_baseline_file, read_baseline
from evalhub.decisions.gate.outcomes import some
from evalhub.decisions.gate.policy import Policy
from scoring.errors import BadInput

SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".xlsx", ".zip")


def as_file(reference: str, folder: Path = Path()) -> Path | None:
    """The file that a reference means, if it means one rather than a run."""
    path = folder / reference
    try:
        is_there = path.is_file() or (path.is_dir() and any(path.glob("*/*.svg")))
    except (OSError, ValueError):
        return None
    return path if reference and (is_there or path.suffix.lower() in SUFFIXES) else None


def policy_baseline(policy: Policy) -> Results | str | None:
    """The file that the policy names, read; or else the name of a run."""
    path = as_file(policy.gate.baseline or "", policy.folder)
    return (
        read_model(path, None, "--baseline and --baseline-model") if path else policy.gate.baseline
    )


def read_model(
    path: Path, model: str | None, option: str, progress: Progress = lambda share: None
) -> Results:
    """`option` is the way to name a model, for a file that holds several."""
    if is_baseline_file(path):
        return read_baseline(path)
    models = models_in(path)
    if model is None and len(models) > 1:
        raise BadInput(f"{path} holds several models. Choose one with {option}: {some(models)}.")
    if model is not None and model not in models:
        raise BadInput(f"{path} has no model named “{model}”. It has: {some(models)}.")
    return of_outputs(path, only=model, progress=progress)[0]
