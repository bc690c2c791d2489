"""A loopback model server that speaks OpenAI's and Anthropic's protocols, and misbehaves on demand.

    with ModelServer(lambda call: f"You said {call.text}", delay=0.1) as server:
        server.script(rate_limited(retry_after="2"), BROKEN_STREAM)  # The next two answers.
        ...  # base_url = server.url, for either kind of provider

As a program, `python -m tests.model_server --delay 0.5` prints its address and serves until it is
ended. GET /v1/stats counts its calls.
"""

import argparse
import asyncio
import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from aiohttp import web

from tests.model_protocols import anthropic, openai

PROTOCOLS = {"openai": openai, "anthropic": anthropic}
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><circle cx="5" cy="5" r="4"/></svg>'  # noqa: E501


@dataclass(frozen=True)
class Call:
    kind: str  # "openai" or "anthropic"
    body: dict
    headers: dict = field(default_factory=dict)

    @property
    def text(self):
        """The user's message, without its images."""
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


@dataclass(frozen=True)
class Answer:
    text: str = SVG
    finish: str = "complete"  # Or "truncated" or "refused"; in a batch, "expired" or "cancelled".
    snapshot: str | None = None
    delay: float | None = None
    cut: str | None = None  # Halfway, the stream "breaks", "ends" or reports an "error".
    status: int = 200  # With any other, `text` is the error's message and `code` its type.
    code: str = "api_error"
    headers: tuple = ()
    raw: bytes | None = None  # The whole body, as it is.


def rate_limited(retry_after="0"):
    headers = (("retry-after", retry_after),)
    return Answer("Slow down.", status=429, code="rate_limit_error", headers=headers)


OUT_OF_CREDIT = Answer("Your credit balance is too low.", status=429, code="insufficient_quota")
SERVER_ERROR = Answer("Something went wrong.", status=500)
OVERLOADED = Answer("Overloaded", status=529, code="overloaded_error")
BROKEN_STREAM = Answer(cut="breaks")
REFUSAL = Answer("I can't help with that.", finish="refused")
EMPTY = Answer("")
TRUNCATED = Answer(SVG[:70], finish="truncated")
EXPIRED = Answer(finish="expired")


def error_body(answer):
    return {"type": "error", "error": {"type": answer.code, "message": answer.text}}


def whole_body(kind, model, answer):
    if answer.status != 200:
        return error_body(answer)
    return PROTOCOLS[kind].reply(answer.snapshot or model, answer)


@lru_cache(maxsize=64)
def stream_writes(kind, model, answer, chunks, writes):
    protocol = PROTOCOLS[kind]
    events = list(protocol.events(answer.snapshot or model, answer, divide(answer.text, chunks)))
    if answer.cut:
        events = events[: len(events) // 2] + [error_body(OVERLOADED)] * (answer.cut == "error")
    lines = [*map(protocol.event_text, events), *([] if answer.cut else protocol.END_OF_STREAM)]
    # Each event is an HTTP chunk of its own, as from a real server: that costs a client more.
    framed = (b"%x\r\n%b\r\n" % (len(data), data) for data in map(str.encode, lines))
    return divide(b"".join(framed), writes)


def divide(whole, count):
    count = min(count, len(whole))
    return [whole[len(whole) * i // count : len(whole) * (i + 1) // count] for i in range(count)]


@dataclass
class Batch:
    id: str
    kind: str
    bodies: dict  # By custom id.
    metadata: dict | None = None
    created: float = field(default_factory=time.time)
    status: str = "in_progress"
    results: list = field(default_factory=list)

    def describe(self):
        return PROTOCOLS[self.kind].batch_status(self)

    def record(self, key, answer):
        unanswered = answer.finish in ("expired", "cancelled")
        body = None if unanswered else whole_body(self.kind, self.bodies[key]["model"], answer)
        entry = PROTOCOLS[self.kind].batch_entry(answer, body)
        file = "errors" if unanswered or answer.status != 200 else "output"
        self.results.append((file, json.dumps({"custom_id": key} | entry) + "\n"))


class ModelServer:
    """`reply` takes a Call and gives a text or an Answer.

    A streamed text comes as `chunks` events, in `writes` writes spread over `delay`. A call with
    any of the words in `refuses` as a key or value of its settings gets a 400. With `hold_batches`,
    a batch runs until `end_batch`.
    """

    def __init__(self, reply=lambda call: SVG, *, delay=0.0, chunks=8, writes=3, port=0):
        self.reply, self.delay, self.chunks, self.writes = reply, delay, chunks, writes
        self.port = port
        self.refuses, self.hold_batches = [], False
        self.calls, self.batches = [], {}
        self.active = self.peak = 0
        self._script, self._files = deque(), {}

    def script(self, *answers):
        """Give these answers first, one a call."""
        self._script.extend(answers)

    def __enter__(self):
        app = web.Application(client_max_size=2**28)
        batches = "/v1/{anthropic:(?:messages/)?}batches"
        app.add_routes(
            [
                web.post("/v1/chat/completions", self._complete),
                web.post("/v1/messages", self._complete),
                web.post("/v1/files", self._upload),
                web.get("/v1/files/{id}-{file}/content", self._results),
                web.post(batches, self._submit),
                web.get(batches, self._list),
                web.get(batches + "/{id}", self._poll),
                web.post(batches + "/{id}/cancel", self._cancel),
                web.get(batches + "/{id}/results", self._results),
                web.get("/v1/stats", self._stats),
            ]
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1
        )
        self._run(self._runner.setup())
        self._run(web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    def __exit__(self, *exception):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _answer(self, call):
        self.calls.append(call)
        for word in self.refuses:
            if f'"{word}"' in json.dumps(call.body | {"messages": None}):
                name = next(k for k, v in call.body.items() if f'"{word}"' in json.dumps({k: v}))
                message = f"Unsupported parameter: '{name}' is not supported with this model."
                return Answer(message, status=400, code="invalid_request_error")
        answer = self._script.popleft() if self._script else self.reply(call)
        return Answer(answer) if isinstance(answer, str) else answer

    async def _complete(self, request):
        kind = "anthropic" if request.path.endswith("messages") else "openai"
        body = await request.json()
        answer = self._answer(Call(kind, body, {k.lower(): v for k, v in request.headers.items()}))
        delay = self.delay if answer.delay is None else answer.delay
        self.active += 1
        self.peak = max(self.peak, self.active)
        try:
            if answer.raw is None and answer.status == 200 and body.get("stream"):
                writes = stream_writes(kind, body["model"], answer, self.chunks, self.writes)
                return await stream(request, writes, delay, breaks=answer.cut == "breaks")
            await asyncio.sleep(delay)
            raw = answer.raw or json.dumps(whole_body(kind, body["model"], answer)).encode()
            raw = raw[: len(raw) // 2] if answer.cut else raw
            return web.Response(body=raw, status=answer.status, headers=answer.headers)
        finally:
            self.active -= 1

    async def _stats(self, request):
        return web.json_response({"calls": len(self.calls), "peak": self.peak})

    async def _upload(self, request):
        with (await request.post())["file"].file as file:
            file_id = f"file{len(self._files)}"
            self._files[file_id] = [json.loads(line) for line in file]
        return web.json_response({"id": file_id})

    async def _submit(self, request):
        body, kind = await request.json(), batch_kind(request)
        entries = body["requests"] if kind == "anthropic" else self._files[body["input_file_id"]]
        bodies = {entry["custom_id"]: entry.get("params") or entry["body"] for entry in entries}
        batch = Batch(f"batch{len(self.batches)}", kind, bodies, body.get("metadata"))
        self.batches[batch.id] = batch
        if not self.hold_batches:
            self.end_batch(batch.id)
        return web.json_response(batch.describe())

    def end_batch(self, batch_id, status="completed"):
        batch = self.batches[batch_id]
        for key, body in batch.bodies.items():
            answered = status == "completed"
            answer = self._answer(Call(batch.kind, body)) if answered else Answer(finish=status)
            batch.record(key, answer)
        batch.status = status

    def _batch(self, request):
        if request.match_info["id"] not in self.batches:
            raise web.HTTPNotFound
        return self.batches[request.match_info["id"]]

    async def _list(self, request):
        batches = [b for b in reversed(self.batches.values()) if b.kind == batch_kind(request)]
        return web.json_response({"data": [b.describe() for b in batches], "has_more": False})

    async def _poll(self, request):
        return web.json_response(self._batch(request).describe())

    async def _cancel(self, request):
        self.end_batch(self._batch(request).id, "cancelled")
        return await self._poll(request)

    async def _results(self, request):
        wanted = request.match_info.get("file")
        results = reversed(self._batch(request).results)  # No order is promised.
        return web.Response(text="".join(line for file, line in results if wanted in (None, file)))


async def stream(request, writes, delay, breaks):
    started = time.monotonic()
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    with suppress(ConnectionError, AttributeError):  # A client that hangs up has no transport.
        await response.prepare(request)
        for number, data in enumerate(writes, 1):
            await asyncio.sleep(started + delay * number / len(writes) - time.monotonic())
            request.transport.write(data)
        if breaks:
            request.transport.close()
    return response


def batch_kind(request):
    return "anthropic" if request.match_info["anthropic"] else "openai"


def main():
    parser = argparse.ArgumentParser(description="A loopback model server.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0.0, help="seconds that an answer takes")
    parser.add_argument("--chunks", type=int, default=8, help="events in a stream")
    parser.add_argument("--writes", type=int, default=3, help="socket writes in a stream")
    options = parser.parse_args()
    text = SVG.ljust(options.chunks * 4)
    with ModelServer(lambda call: text, **vars(options)) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
