"""Many calls at once: cheaper, and answered within a day."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from scoring.providers.batch_apis import AnthropicBatches, OpenAIBatches
from scoring.providers.calls import BatchStatus, Json, Reply, Request, call_key
from scoring.providers.client import Client, encode, readable
from scoring.providers.failures import CallError, Failure

CLOCK_SKEW = timedelta(minutes=10)


class Batches:
    """A client's batches. It keeps no state, so a batch's id is enough to resume from.

    To never pay twice, save the time and the requests before `submit`, and the id after. Where
    the id is missing (a crash, or a time-out in `submit`), ask `find` before submitting again.
    """

    def __init__(self, client: Client) -> None:
        self._client = client
        self._guard = client.connection.guard
        api = OpenAIBatches if client.model.provider.kind == "openai" else AnthropicBatches
        self._api = api(client.connection)

    def split(self, requests: Iterable[Request]) -> Iterator[list[Request]]:
        """Groups that each fit one batch, without repeats."""
        group: list[Request] = []
        size = 0
        for key, request in self._by_key(requests).items():
            length = len(self._entry(key, request)) + 1
            full = len(group) == self._api.MAX_REQUESTS or size + length > self._api.MAX_BYTES
            if group and full:
                yield group
                group, size = [], 0
            group.append(request)
            size += length
        if group:
            yield group

    async def submit(self, group: Sequence[Request]) -> str:
        """Send one of `split`'s groups, and return the batch's id."""
        entries = {key: self._entry(key, request) for key, request in self._by_key(group).items()}
        return await self._guard(self._api.submit(entries))

    async def find(
        self, group: Sequence[Request], since: datetime, known: Collection[str] = ()
    ) -> str | None:
        """The id of the batch made from this group since then, or None if there is none.

        `known` are ids that are accounted for, such as an earlier try at the same group. Raises a
        retryable PENDING error while the provider can't yet tell.
        """
        keys = set(self._by_key(group))
        return await self._guard(self._api.find(keys, since - CLOCK_SKEW, known))

    async def poll(self, batch_id: str) -> BatchStatus:
        return await self._guard(self._api.poll(batch_id))

    async def cancel(self, batch_id: str) -> None:
        """Poll until it has ended, and collect: what was answered by then is paid for."""
        if not (await self.poll(batch_id)).ended:
            await self._guard(self._api.cancel(batch_id))

    async def collect(
        self, batch_id: str, group: Iterable[Request] = ()
    ) -> dict[str, Reply | CallError]:
        """An ended batch's results by call key.

        Given the batch's group, results carry their requests, and none can be missing.
        """
        if not (await self.poll(batch_id)).ended:
            raise CallError(Failure.PENDING, f"Batch {batch_id} has not ended.")
        requests = self._by_key(group)
        results: dict[str, Reply | CallError] = {
            key: CallError(Failure.EXPIRED, "The batch ended without this call.")
            for key in requests
        }
        for line in await self._guard(self._api.results(batch_id)):
            with readable():
                entry = json.loads(line)
                key = entry["custom_id"]
            body = self._client.body(requests[key]) if key in requests else {}
            results[key] = self._result(entry, line, body)
        return results

    def _result(self, entry: Json, line: bytes, body: Json) -> Reply | CallError:
        try:
            with readable():
                return self._client.read(self._api.answer(entry), line, body, batch=True)
        except CallError as error:
            error.raw_request = self._client.connection.mask(encode(body)) if body else b""
            error.raw_reply = line
            return error

    def _by_key(self, requests: Iterable[Request]) -> dict[str, Request]:
        return {call_key(self._client.model, request): request for request in requests}

    def _entry(self, key: str, request: Request) -> bytes:
        return encode(self._api.entry(key, self._client.body(request)))
