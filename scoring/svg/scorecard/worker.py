"""The program that a worker process runs: pickled jobs come in, and pickled results go out.

The kernel enforces its caps, since Python can't interrupt a renderer that is busy in native code.
"""

import ctypes
import os
import pickle
import signal
import sys
from contextlib import suppress
from typing import Any

from scoring.svg.scorecard.card import Scorecard
from scoring.svg.scorecard.score import score

_PR_SET_PDEATHSIG = 1
_STACK = 64 << 20  # resvg overflows the usual 8 MB before groups are nested 256 deep.


def serve(seconds: float, megabytes: int) -> None:
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # So that nothing a library prints gets among the results.
    _confine(megabytes)
    result: object = "ready"
    with suppress(EOFError, BrokenPipeError):  # The parent is done, or gone.
        while True:
            pickle.dump(result, results)
            results.flush()
            job = pickle.load(jobs)
            _allow(seconds)
            result = _attempt(job)


def _attempt(job: dict[str, Any]) -> tuple[Scorecard, bytes | None] | str:
    """The result, or why there is none."""
    keeps_picture = job.pop("keeps_picture")
    try:
        card, picture = score(**job)
    except MemoryError:
        os.abort()  # As resvg does. A fresh process is the surest way to get the memory back.
    except RecursionError:
        return "it nests too deep"
    except Exception as error:
        return f"the scorer breaks down on it ({type(error).__name__})"
    return card, picture if keeps_picture else None


def _confine(megabytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for limit, size in ((resource.RLIMIT_AS, megabytes << 20), (resource.RLIMIT_STACK, _STACK)):
            with suppress(ValueError, OSError):  # macOS refuses; so does a lower cap already set.
                resource.setrlimit(limit, (size, size))
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _allow(seconds: float) -> None:
    """Count CPU time, so that a busy machine fails no drawing. SIGPROF ends the process."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


if __name__ == "__main__":
    serve(float(sys.argv[1]), int(sys.argv[2]))
