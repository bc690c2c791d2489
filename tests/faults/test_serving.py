import os
import signal
from contextlib import suppress

from tests.faults.trials import children
from tests.workspaces import eventually


def test_the_server_outlives_web_processes_that_keep_dying_and_still_stops_when_told(workspace):
    workspace.start()
    killed = set()

    def newcomers():
        assert workspace.server.poll() is None
        found = children(workspace.server.pid).items()
        return {
            pid for pid, words in found if "serve" in words or "spawn_main" in str(words)
        } - killed

    while "Starting them again" not in workspace.log.read_text():
        for pid in eventually(newcomers):
            killed.add(pid)
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    eventually(workspace._answers)
    workspace.server.terminate()
    assert workspace.server.wait(30) == 0
