import asyncio
import base64
import json
import logging
import subprocess
import sys

import pytest

from scoring.errors import BadInput
from scoring.providers import CallError, Client, Failure, Finish, Request, Usage
from tests import model_server as fake
from tests.model_server import Answer, ModelServer

KEY = "sk-test/0123456789abcdef"
WITH_KEY = {"api_key_env": "TEST_KEY"}
only_openai = pytest.mark.parametrize("kind", ["openai"])
only_anthropic = pytest.mark.parametrize("kind", ["anthropic"])


def failure_of(call, **settings):
    with pytest.raises(CallError) as caught:
        call(**settings)
    return caught.value


@pytest.mark.parametrize("stream", [True, False])
def test_a_reply_keeps_its_text_and_says_what_it_took(server, call, stream):
    text = ' \r\n狐 🦊\u2028\x00 "x"\n\ndata: {"a": 1}\n\n'
    server.writes = 500  # Splits events, and characters.
    server.script(Answer(text, snapshot="m-2"))

    reply = call(provider={"stream": stream}, prices={"input": 1, "output": 2})

    assert (reply.text, reply.finish, reply.snapshot) == (text, Finish.COMPLETE, "m-2")
    assert reply.usage == Usage(100, 50, reasoning_tokens=10, cached_tokens=40)
    assert reply.cost_usd == pytest.approx(200e-6)
    assert (reply.first_token_ms is not None) == stream
    assert (reply.first_token_ms or 0) <= reply.latency_ms
    assert json.loads(reply.raw_request) == server.calls[0].body
    assert b"m-2" in reply.raw_reply


def test_only_what_was_set_is_sent(call, kind):
    required = {
        "openai": {"stream_options": {"include_usage": True}},
        "anthropic": {"max_tokens": 16384},
    }
    always = {"model": "m-1", "stream": True} | required[kind]

    assert call().sent == always
    assert call(temperature=0, extra={"top_k": 5}).sent == always | {"temperature": 0, "top_k": 5}


def test_a_picture_is_sent_and_the_prefix_marked_where_the_server_needs_it(server, call, kind, png):
    call(Request(("Rubric", png), system="Judge.", cache_prefix=1))

    rubric, picture = server.calls[0].body["messages"][-1]["content"]
    assert base64.b64encode(png).decode() in json.dumps(picture)
    assert ("cache_control" in rubric) == (kind == "anthropic")
    assert "cache_control" not in picture


@pytest.mark.parametrize(
    ("answer", "finish"),
    [
        (fake.TRUNCATED, Finish.TRUNCATED),
        (fake.REFUSAL, Finish.REFUSED),
        (fake.EMPTY, Finish.EMPTY),
        (Answer("", finish="truncated"), Finish.TRUNCATED),
    ],
)
def test_a_poor_reply_is_still_a_reply(server, call, answer, finish):
    server.script(answer)

    reply = call()

    assert (reply.text, reply.finish) == (answer.text, finish)


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (fake.OUT_OF_CREDIT, Failure.OUT_OF_CREDIT),
        (fake.SERVER_ERROR, Failure.SERVER),
        (fake.OVERLOADED, Failure.OVERLOADED),
        (fake.BROKEN_STREAM, Failure.BROKEN_REPLY),
        (Answer(cut="ends"), Failure.BROKEN_REPLY),
        (Answer(cut="error"), Failure.OVERLOADED),
        (Answer(raw=b"<html>Sign in</html>"), Failure.BROKEN_REPLY),
        (Answer(raw=b'{"choices": []}'), Failure.BROKEN_REPLY),
        (Answer(raw=b'{"error": {"code": 429, "message": "Busy"}}'), Failure.RATE_LIMITED),
        (Answer("max_tokens is too large", status=400), Failure.BAD_REQUEST),
    ],
)
def test_a_failure_is_classified_archived_and_not_retried(server, call, answer, failure):
    server.script(answer)

    error = failure_of(call, max_output_tokens=9)

    assert error.failure == failure
    assert [json.loads(error.raw_request)] == [made.body for made in server.calls]
    assert error.raw_reply or answer is fake.BROKEN_STREAM


def test_a_rate_limit_says_how_long_to_wait(server, call):
    server.script(fake.rate_limited("7"))

    error = failure_of(call)

    assert (error.retryable, error.stops_run, error.retry_after) == (True, False, 7)


def test_a_slow_server_times_out(server, call):
    server.delay = 60

    assert failure_of(call, provider={"timeout_seconds": 0.05}).failure == Failure.TIMEOUT


def test_a_stopped_server_cannot_be_reached(call):
    with ModelServer() as stopped:
        pass

    assert failure_of(call, provider={"base_url": stopped.url}).failure == Failure.CONNECTION


def test_calls_run_together_and_cancelling_hangs_up(server, model):
    async def until(active):
        while server.active != active:
            await asyncio.sleep(0.005)

    async def cancel_many():
        async with Client(model()) as client, asyncio.timeout(30):
            calls = [asyncio.create_task(client.call(Request(("Hi",)))) for _ in range(128)]
            await until(128)
            for task in calls:
                task.cancel()
            await until(0)
            server.delay = 0
            return await client.call(Request(("Hi",)))

    server.delay = 60

    assert asyncio.run(cancel_many()).text == fake.SVG
    assert server.peak == 128


def test_a_refused_parameter_is_dropped_and_not_tried_again(server, call):
    server.refuses = ["temperature"]

    first = call(temperature=0.2, top_p=0.9)
    second = call(temperature=0.2, top_p=0.9, refused=first.refused)

    assert first.refused == {"temperature"}
    assert "temperature" not in first.sent
    assert first.sent["top_p"] == 0.9
    assert (second.sent, len(server.calls)) == (first.sent, 3)


@only_openai
def test_the_token_cap_is_renamed_but_never_dropped(server, call):
    server.refuses = ["max_tokens"]
    assert call(max_output_tokens=9).sent["max_completion_tokens"] == 9

    server.refuses = ["max_tokens", "max_completion_tokens"]
    assert failure_of(call, max_output_tokens=9).failure == Failure.BAD_REQUEST


@only_openai
def test_reasoning_steps_to_the_nearest_level_and_then_goes(server, call):
    server.refuses = ["xhigh"]
    assert call(reasoning="xhigh").sent["reasoning_effort"] == "high"

    server.refuses = ["reasoning_effort"]
    assert "reasoning_effort" not in call(reasoning="xhigh").sent


@only_anthropic
def test_an_older_claude_gets_a_budget_that_leaves_room_to_answer(server, call):
    server.script(
        Answer("`temperature` may only be set to 1 when thinking is enabled.", status=400),
        Answer("adaptive thinking is not supported on this model", status=400),
    )

    reply = call(reasoning="high", temperature=0.2, max_output_tokens=4096)

    assert server.calls[0].body["output_config"] == {"effort": "high"}
    assert reply.sent["thinking"] == {"type": "enabled", "budget_tokens": 2048}
    assert reply.refused == {"temperature", "reasoning=high"}


def test_a_server_that_will_not_stream_is_asked_plainly(server, call):
    server.refuses = ["stream"]

    assert call().text == fake.SVG


@only_openai
def test_each_sample_has_a_seed_of_its_own(call):
    assert [call(Request(("Hi",), sample=k), seed=7).sent["seed"] for k in (1, 2)] == [7, 8]


def test_the_sdks_own_variables_send_nothing(server, call, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
        monkeypatch.setenv(f"ANTHROPIC_{name}", KEY)
    for vendor in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", f"Authorization: {KEY}\nX-Gateway: {KEY}")
        monkeypatch.setenv(f"{vendor}_BASE_URL", f"{server.url}/elsewhere")

    call()

    assert KEY not in str(server.calls[0].headers)
    assert "authorization" not in server.calls[0].headers


def test_a_redirect_is_not_followed(server, call):
    with ModelServer() as other:
        server.script(Answer(status=307, headers=(("location", f"{other.url}/messages"),)))

        assert failure_of(call).stops_run
    assert other.calls == []


def test_an_echoed_key_is_masked_everywhere(server, call, monkeypatch, caplog):
    monkeypatch.setenv("TEST_KEY", f"{KEY}\n")
    caplog.set_level(logging.DEBUG)
    server.chunks = 2
    server.script(Answer(f"Bad key {KEY}", status=401, headers=(("x-echo", KEY),)), Answer(KEY))

    error, reply = failure_of(call, provider=WITH_KEY), call(provider=WITH_KEY)

    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert (str(error), error.__context__, reply.text) == ("auth: Bad key [key]", None, "[key]")
    assert KEY[-8:] not in f"{vars(error)} {vars(reply)} {caplog.text}"


def test_a_missing_key_is_named_before_any_call(model, monkeypatch):
    monkeypatch.delenv("TEST_KEY", raising=False)

    with pytest.raises(BadInput, match=r"providers\.local\.api_key_env: .* TEST_KEY is not set"):
        Client(model(WITH_KEY))


def test_importing_the_library_loads_no_sdk_and_no_django():
    heavy = {"openai", "anthropic", "aiohttp", "genai_prices", "django"}
    code = f"import sys, scoring.providers; print({heavy} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
