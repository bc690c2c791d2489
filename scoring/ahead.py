"""Running a generator in a process of its own, so that it and its consumer each get a core.

A thread would not do: SQLite gives up Python's lock for every row, and then waits for it.
"""

import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Queue
from typing import TypeVar

import django

from scoring import interpreter
from scoring.formats.tables import Progress

T = TypeVar("T")
MOST_AHEAD = 3
PIPE_BYTES = 1 << 20


def ahead(produce: Callable[[Progress], Iterator[T]], progress: Progress) -> Iterator[T]:
    """What `produce(progress)` gives or raises. It and its items must be picklable."""
    # In a group of its own, since Ctrl-C is for this process to act on.
    with interpreter.start(__name__, pipesize=PIPE_BYTES, process_group=0) as process:
        assert process.stdin and process.stdout
        try:
            pickle.dump(produce, process.stdin)
            process.stdin.close()
            while (message := pickle.load(process.stdout)) is not None:
                if isinstance(message, Exception):
                    raise message
                item, share = message
                yield item
                if progress:
                    progress(share)
        finally:
            process.kill()


def _messages() -> Iterator[object]:
    """Each item with the share that is done, and then None or the error."""
    shares = [0.0]
    try:
        django.setup()
        for item in pickle.load(sys.stdin.buffer)(shares.append):
            yield item, shares[-1]
        yield None
    except Exception as error:
        error.add_note(traceback.format_exc())  # Pickling drops it.
        yield error


def _deliver(outbox: Queue[bytes]) -> None:
    with suppress(BrokenPipeError):  # The consumer was killed.
        while True:
            sys.stdout.buffer.write(outbox.get())
            sys.stdout.buffer.flush()
            outbox.task_done()
    os._exit(1)


def _serve() -> None:
    outbox: Queue[bytes] = Queue(MOST_AHEAD)
    threading.Thread(target=_deliver, args=[outbox], daemon=True).start()
    for message in _messages():
        outbox.put(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    outbox.join()


if __name__ == "__main__":
    _serve()
