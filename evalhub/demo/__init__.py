"""A workspace of simulated models, reviewers and judges, in a folder of its own."""

import os
import shutil
from pathlib import Path

from evalhub import workspace
from scoring.hashing import digest

# Whatever could name a team's database, broker, bucket or provider. Celery reads some itself.
A_TEAMS = ("DATABASE_URL", "REDIS_URL", "CELERY_", "EVALHUB_")
HARMLESS = ("EVALHUB_ALLOWED_HOSTS", "EVALHUB_RENDERER")


def enter_demo(*, reset: bool) -> str:
    """Point this process, and those that it starts, at the demo. Gives the sign-in path."""
    folder = workspace.home() / "demo"
    stamp, recipe = folder / "complete", _recipe()
    is_usable = not reset and stamp.exists() and stamp.read_text() == recipe
    if not is_usable:
        shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in list(os.environ):
        if name.startswith(A_TEAMS) and name not in HARMLESS:
            del os.environ[name]
    os.environ.update(EVALHUB_HOME=str(folder), EVALHUB_DEMO="1")
    workspace.open_workspace()
    (folder / "evalhub.toml").touch()  # So that one in the working folder doesn't show through.
    os.environ["EVALHUB_CONFIG"] = str(folder / "evalhub.toml")
    from evalhub.accounts.demo import sign_in_path

    if not is_usable:
        fill()
        stamp.write_text(recipe)
    return sign_in_path()


def fill() -> None:
    from evalhub.demo import content, decisions, judges, rollouts, runs, sets, tour

    for part in (content, sets, judges, decisions, rollouts, runs, tour):
        part.fill()


def _recipe() -> str:
    """A hash of this folder and every migration. Django's settings must not be read yet."""
    root = Path(workspace.__file__).parents[1]
    floors = (root / floor for floor in ("evalhub", "annotation", "scoring"))
    files = sorted(path for floor in floors for path in floor.glob("**/migrations/*.py"))
    files += sorted(Path(__file__).parent.glob("*.py"))
    return digest(*(path.read_text(encoding="utf-8") for path in files))
