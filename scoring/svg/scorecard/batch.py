"""Score many replies, each in a worker process under caps on time and memory."""

import os
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from scoring.errors import BadInput
from scoring.svg.reply import read_reply
from scoring.svg.scorecard.asked import Asked
from scoring.svg.scorecard.card import Scorecard
from scoring.svg.scorecard.process import Caps, WorkerProcess
from scoring.svg.scorecard.undrawn import undrawn

# One slow drawing takes as long as hundreds of quick ones, which other workers do meanwhile.
AHEAD_PER_WORKER = 128
AHEAD_CHARACTERS = 64_000_000


@dataclass(frozen=True)
class Task:
    reply: str
    expect: dict[str, Any]
    picture_to: Path | None = None  # Nothing is written for a reply that can't be drawn.


def score_all(
    tasks: Iterable[Task],
    *,
    workers: int | None = None,
    portability: bool = False,
    renderer: Literal["resvg", "cairosvg"] = "resvg",
    caps: Caps = Caps(),  # noqa: B008 (it is frozen)
) -> Generator[Scorecard, None, None]:
    """Scorecards in the tasks' order. `tasks` is read a little ahead, on the caller's thread."""
    if renderer == "cairosvg":
        from scoring.svg.render.draw import has_cairo

        if not has_cairo():
            raise BadInput("CairoSVG needs libcairo. Install it, or use the renderer resvg.")
    workers = workers or usable_cores()
    crew = _Crew(caps, {"portability": portability, "renderer": renderer})
    threads = ThreadPoolExecutor(workers, thread_name_prefix="scorecard")
    pending: deque[tuple[Future[Scorecard], int]] = deque()
    held = 0
    try:
        for task in tasks:
            size = len(task.reply) + len(task.expect.get("reference") or "")
            pending.append((threads.submit(crew.score, task), size))
            held += size
            while pending and (
                pending[0][0].done()
                or len(pending) >= AHEAD_PER_WORKER * workers
                or held > AHEAD_CHARACTERS
            ):
                future, size = pending.popleft()
                held -= size
                yield future.result()
        while pending:
            yield pending.popleft()[0].result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        crew.interrupt()
        threads.shutdown()
        crew.reap()


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Crew:
    """A worker process for each thread, which only waits on it."""

    def __init__(self, caps: Caps, options: dict[str, Any]) -> None:
        self.caps, self.options = caps, options
        self.by_thread: dict[int, WorkerProcess] = {}

    def score(self, task: Task) -> Scorecard:
        worker = self.by_thread.setdefault(threading.get_ident(), WorkerProcess(self.caps))
        job = {"reply": task.reply, "expect": task.expect, "keeps_picture": bool(task.picture_to)}
        result = worker.run(job | self.options)
        has_reference = bool(task.expect.get("reference"))
        if isinstance(result, str) and (has_reference or self.options["portability"]):
            # Trouble with the reference or the second renderer must not fail the drawing.
            alone = {"expect": task.expect | {"reference": None}, "portability": False}
            result = worker.run(job | self.options | alone)
            if not isinstance(result, str) and not has_reference:
                result[0].checks["portable"] = False
        if isinstance(result, str):
            asked = Asked.from_expect(task.expect)
            return undrawn(task.reply, read_reply(task.reply), asked, result)
        card, picture = result
        if task.picture_to and picture:
            task.picture_to.write_bytes(picture)
        return card

    def interrupt(self) -> None:
        for worker in list(self.by_thread.values()):
            worker.interrupt()

    def reap(self) -> None:
        for worker in self.by_thread.values():
            worker.reap()
