"""The two batch interfaces, in the shape that Batches needs."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import Any

from scoring.hashing import digest
from scoring.providers.calls import BatchStatus, Json
from scoring.providers.client import readable
from scoring.providers.connection import Connection
from scoring.providers.failures import CallError, Failure, classify


class OpenAIBatches:
    MAX_REQUESTS = 50_000
    MAX_BYTES = 199_000_000
    ENDPOINT = "/v1/chat/completions"

    def __init__(self, connection: Connection) -> None:
        self._sdk, self._mask = connection.sdk, connection.mask

    def entry(self, key: str, body: Json) -> Json:
        return {"custom_id": key, "method": "POST", "url": self.ENDPOINT, "body": body}

    async def submit(self, entries: dict[str, bytes]) -> str:
        lines = b"\n".join(entries.values()) + b"\n"
        file = await self._sdk.files.create(file=("calls.jsonl", lines), purpose="batch")
        batch = await self._sdk.batches.create(
            input_file_id=file.id,
            endpoint=self.ENDPOINT,
            completion_window="24h",
            metadata={"evalhub": digest(sorted(entries))},
        )
        return batch.id

    async def find(self, keys: set[str], since: datetime, known: Collection[str]) -> str | None:
        label = digest(sorted(keys))
        async for batch in self._sdk.batches.list(limit=100):  # Newest first.
            if batch.created_at < since.timestamp():
                break
            if batch.id not in known and (batch.metadata or {}).get("evalhub") == label:
                return batch.id
        return None

    async def poll(self, batch_id: str) -> BatchStatus:
        batch = await self._sdk.batches.retrieve(batch_id)
        ended = batch.status in ("completed", "failed", "expired", "cancelled")
        counts = batch.request_counts
        total, finished = (counts.total, counts.completed + counts.failed) if counts else (0, 0)
        return BatchStatus(batch_id, ended, total, finished)

    async def cancel(self, batch_id: str) -> None:
        await self._sdk.batches.cancel(batch_id)

    async def results(self, batch_id: str) -> list[bytes]:
        batch = await self._sdk.batches.retrieve(batch_id)
        if batch.status == "failed":  # Refused as a whole, so it has no entries.
            reasons = batch.errors.to_dict().get("data") if batch.errors else None
            error = classify(
                self._mask(json.dumps(reasons or "The batch failed.").encode()).decode()
            )
            if error.failure is Failure.SERVER:  # No known cause: its input is at fault.
                error = CallError(Failure.BAD_REQUEST, error.message)
            raise error
        lines: list[bytes] = []
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            file = await self._sdk.files.content(file_id)
            lines += filter(None, self._mask(file.content).splitlines())
        return lines

    def answer(self, entry: Json) -> Json:
        if entry.get("error"):
            raise classify(entry)
        response = entry["response"]
        if response["status_code"] != 200:
            raise classify(response["body"], response["status_code"])
        return response["body"]


class AnthropicBatches:
    MAX_REQUESTS = 100_000
    MAX_BYTES = 255_000_000
    PATH = "/v1/messages/batches"

    def __init__(self, connection: Connection) -> None:
        self._sdk, self._mask = connection.sdk, connection.mask

    def entry(self, key: str, body: Json) -> Json:
        return {"custom_id": key, "params": body}

    async def submit(self, entries: dict[str, bytes]) -> str:
        content = b'{"requests":[%b]}' % b",".join(entries.values())
        return (await self._sdk.post(self.PATH, content=content, cast_to=object))["id"]

    async def find(self, keys: set[str], since: datetime, known: Collection[str]) -> str | None:
        """A batch has no label here. Only its results tell whose it is, once it has ended."""
        undecided = False
        async for batch in self._sdk.messages.batches.list(limit=100):  # Newest first.
            if batch.created_at < since:
                break
            status = self._status(batch)
            if batch.id in known or status.total != len(keys):
                continue
            if not status.ended:
                undecided = True
                continue
            lines = await self.results(batch.id)
            with readable():
                if {json.loads(line)["custom_id"] for line in lines} == keys:
                    return batch.id
        if undecided:
            raise CallError(Failure.PENDING, "A batch that may be this one has not ended.")
        return None

    async def poll(self, batch_id: str) -> BatchStatus:
        return self._status(await self._sdk.messages.batches.retrieve(batch_id))

    def _status(self, batch: Any) -> BatchStatus:
        counts = batch.request_counts
        finished = counts.succeeded + counts.errored + counts.canceled + counts.expired
        ended = batch.processing_status == "ended"
        return BatchStatus(batch.id, ended, finished + counts.processing, finished)

    async def cancel(self, batch_id: str) -> None:
        await self._sdk.messages.batches.cancel(batch_id)

    async def results(self, batch_id: str) -> list[bytes]:
        # The SDK's own method would take the key to whatever address `results_url` names.
        content = await self._sdk.get(f"{self.PATH}/{batch_id}/results", cast_to=bytes)
        return [line for line in self._mask(content).splitlines() if line]

    def answer(self, entry: Json) -> Json:
        result = entry["result"]
        match result["type"]:
            case "succeeded":
                return result["message"]
            case "expired":
                raise CallError(Failure.EXPIRED, "The batch expired before this call was made.")
            case "canceled":
                raise CallError(Failure.CANCELLED, "The batch was cancelled before this call.")
        raise classify(result)
