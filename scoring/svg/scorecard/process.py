"""One worker process, seen from the parent. It is replaced whenever a drawing ends it.

It is a fresh interpreter, not a fork or a `multiprocessing` child: it inherits no connection or
lock, does not import the caller's main module, and can be started from a daemon process.
"""

import os
import pickle
import signal
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from scoring import interpreter
from scoring.svg.scorecard.card import Scorecard

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Left alone, glibc hands each picture's memory back to the kernel, and faults it in again.
_KEEP_MEMORY = dict.fromkeys(("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"), str(32 << 20))
_PATIENCE = 30  # A worker that uses no CPU is given up on after this many times its allowance.


@dataclass(frozen=True)
class Caps:
    """For each drawing."""

    seconds: float = 20  # Of CPU time.
    megabytes: int = 2048  # Of address space, of which the libraries take about 300.
    niceness: int = 0


class WorkerProcess:
    def __init__(self, caps: Caps) -> None:
        self.caps = caps
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def run(self, job: dict[str, Any]) -> tuple[Scorecard, bytes | None] | str:
        """The result, or why there is none. On Linux, the process ends with the calling thread."""
        result, status = self._attempt(job)
        if result is None and status in (-9, -15):  # Killed from outside: maybe not its fault.
            result, status = self._attempt(job)
        return result or self._cause(status)

    def interrupt(self) -> None:
        """Stop for good. Any thread may call this."""
        self._is_closed = True
        if process := self._process:
            process.kill()

    def reap(self) -> int:
        process, self._process = self._process, None
        if process is None:
            return 0
        process.kill()
        with suppress(OSError), process:  # Closes its pipes.
            pass
        return process.wait()

    def _attempt(self, job: dict[str, Any]) -> tuple[Any, int]:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        watchdog = threading.Timer(self.caps.seconds * _PATIENCE, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout), 0
        except (EOFError, OSError, pickle.UnpicklingError):
            return None, self.reap()
        finally:
            watchdog.cancel()

    def _start(self) -> "subprocess.Popen[bytes]":
        if self._is_closed:
            raise RuntimeError("The batch was stopped.")
        self._process = process = interpreter.start(
            f"{__package__}.worker",
            str(self.caps.seconds),
            str(self.caps.megabytes),
            environment=_ONE_THREAD | _KEEP_MEMORY,
            stderr=subprocess.DEVNULL,  # Rust's panics; the scorecard tells of them.
        )
        if self.caps.niceness:
            os.setpriority(os.PRIO_PROCESS, process.pid, self.caps.niceness)
        assert process.stdout
        try:
            pickle.load(process.stdout)
        except EOFError:  # Not any drawing's fault, so it must not become a score.
            self.reap()
            command: Any = process.args
            raise RuntimeError(f"A worker did not start. To see why: {' '.join(command)}") from None
        if self._is_closed:
            process.kill()
        return process

    def _cause(self, status: int) -> str:
        if -status == getattr(signal, "SIGPROF", None):
            return f"it takes over {self.caps.seconds:g} seconds"
        if -status == signal.SIGABRT:
            return f"it needs over {self.caps.megabytes:,} MB of memory, or crashes the renderer"
        return "it hangs or crashes the renderer"
