"""A workspace of simulated models, reviewers and judges, in a folder of its own."""

import os
import shutil

from evalhub import workspace


def enter_demo(*, reset: bool) -> str:
    """Point this process, and those that it starts, at the demo. Gives the sign-in path."""
    folder = workspace.home() / "demo"
    is_whole = folder / "complete"
    if reset or not is_whole.exists():
        shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for real in ("DATABASE_URL", "EVALHUB_SECRET_KEY", "EVALHUB_BEHIND_TLS"):
        os.environ.pop(real, None)
    os.environ.update(EVALHUB_HOME=str(folder), EVALHUB_DEMO="1")
    workspace.open_workspace()
    from evalhub.accounts.demo import sign_in_path
    from evalhub.demo.content import fill

    if not is_whole.exists():
        fill()
        is_whole.touch()
    return sign_in_path()
