"""A client on an event loop in a thread of its own, so that the caller's thread keeps the ORM."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from scoring.providers import Client, Model

T = TypeVar("T")
LOOK_UP_EVERY_S = 0.25


class Line:
    """Connects at the first use, so that a repeat from the cache needs no SDK and no key."""

    def __init__(self, model: Model, refused: Iterable[str]) -> None:
        self._model, self._refused = model, refused
        self._client: Client | None = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def client(self) -> Client:
        if self._client is None:
            self._client = Client(self._model, self._refused)
        return self._client

    def start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def finish(self, work: Coroutine[Any, Any, T], meanwhile: Callable[[], None]) -> T:
        future = self.start(work)
        while not wait([future], LOOK_UP_EVERY_S).done:
            meanwhile()
        return future.result()

    def hang_up(self) -> None:
        """End whatever is in flight."""
        self.start(self._cancel_all()).result()

    async def _cancel_all(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def close(self) -> None:
        self.hang_up()
        if self._client:
            self.start(self._client.__aexit__()).result()
        self.start(self._loop.shutdown_default_executor()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
