"""What particular servers send and expect, checked without calling any."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from scoring.providers import CallError, Failure, Model, Provider, Request, Usage, openai_chat
from scoring.providers.degrade import blamed, choose
from scoring.providers.events import parse_events
from scoring.providers.failures import classify, retry_after

STOP = b'data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}\n\n'


def options(base_url=None, snapshot="m", **parameters):
    provider = Provider(kind="openai", **({"base_url": base_url} if base_url else {}))
    model = Model(provider=provider, snapshot=snapshot, **parameters)
    return choose(openai_chat.ladders(model, Request(("Hi",), "Be kind.", cache_prefix=0)), ())


def fields(*args, **kwargs):
    return {k: v for option in options(*args, **kwargs) for k, v in option.fields.items()}


def read_stream(stream):
    return openai_chat.read(openai_chat.assemble(parse_events(stream, openai_chat.Event)))


def test_openai_itself_gets_the_new_cap_and_a_cache_mark():
    sent = fields(max_output_tokens=9)

    assert sent.keys() == {"max_completion_tokens", "prompt_cache_key", "messages"}
    assert sent["messages"][0]["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}


def test_openrouter_gets_its_own_form_of_reasoning():
    assert fields("https://openrouter.ai/api/v1", reasoning="low")["reasoning"] == {"effort": "low"}


def test_a_word_in_the_snapshots_name_blames_no_parameter():
    error = classify("seed-1.6 does not support images", 400)

    assert blamed(error, options(seed=1), "seed-1.6") is None


def test_comments_crlf_and_events_of_several_lines_are_read():
    stream = b': ping\r\n\r\ndata:{"choices":\r\ndata: [{"delta": {"content": "a"}}]}\r\n\r\n'

    assert read_stream(stream + STOP).text == "a"


def test_a_character_split_between_events_is_joined():
    half = b'data: {"choices": [{"delta": {"content": "%b"}}]}\n\n'

    assert read_stream(half % rb"\ud83e" + half % rb"\udd8a" + STOP).text == "🦊"


@pytest.mark.parametrize("stream", [b"data: [DONE]\n\n", STOP.replace(b"stop", b"abort")])
def test_a_stream_that_never_finished_is_an_error(stream):
    with pytest.raises(CallError) as caught:
        read_stream(stream)

    assert caught.value.retryable


def test_usage_that_is_not_reported_is_unknown():
    assert read_stream(STOP).usage is None


def test_tokens_counted_only_in_the_total_are_reasoning():
    usage = b'data: {"usage": {"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 30}}\n\n'

    assert read_stream(STOP + usage).usage == Usage(5, 25, reasoning_tokens=23)


@pytest.mark.parametrize(
    ("status", "error", "failure"),
    [
        (400, {"message": "Your credit balance is too low"}, Failure.OUT_OF_CREDIT),
        (400, {"message": "You have reached your specified API usage limits"}, "out_of_credit"),
        (429, {"details": {"error_code": "enforced_spend_limit_reached"}}, "out_of_credit"),
        (429, {"code": "project_spend_limit_exceeded"}, Failure.OUT_OF_CREDIT),
        (402, {"message": "Add credits"}, Failure.OUT_OF_CREDIT),
        (429, {"message": "You exceeded your current quota"}, Failure.RATE_LIMITED),
        (403, {"message": "Your input was flagged"}, Failure.BLOCKED),
        (403, {"message": "Forbidden"}, Failure.AUTH),
        (404, "model not found", Failure.NOT_FOUND),
    ],
)
def test_an_error_is_classified_by_its_words_before_its_status(status, error, failure):
    assert classify({"error": error}, status).failure == failure


def test_geminis_wrapped_error_gives_its_delay():
    error = classify('[{"error": {"message": "Quota", "details": [{"retryDelay": "17s"}]}}]', 429)

    assert (error.message, error.retry_after) == ("Quota", 17)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after-ms": "250", "retry-after": "1"}, 0.25),
        ({"retry-after": "Sun Nov  6 08:49:37 1994"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "inf"}, None),
        ({}, None),
    ],
)
def test_retry_after_is_read_in_every_form(headers, seconds):
    assert retry_after(headers) == seconds


def test_a_date_to_retry_at_becomes_seconds():
    date = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)

    assert retry_after({"retry-after": date}) == pytest.approx(86_400, rel=0.01)
