import asyncio
import json
from datetime import UTC, datetime

import pytest

from scoring.providers import Batches, BatchStatus, CallError, Client, Failure, Request, call_key
from scoring.providers.batch_apis import AnthropicBatches, OpenAIBatches
from tests.model_server import EXPIRED, OVERLOADED

GROUP = [Request((name,)) for name in ("fox", "owl", "eel", "bee")]
OTHERS = [Request(request.content, sample=2) for request in GROUP]


@pytest.fixture
def batches(model):
    """Each step has a new client, as after a restart."""

    def step(name, *arguments):
        async def run():
            async with Client(model(prices={"input": 1, "output": 2})) as client:
                return await getattr(Batches(client), name)(*arguments)

        return asyncio.run(run())

    return step


def test_results_are_matched_by_key_from_the_id_alone(server, batches, model):
    server.reply = lambda call: {"eel": EXPIRED, "bee": OVERLOADED}.get(call.text, call.text)

    results = batches("collect", batches("submit", GROUP))

    fox, owl, eel, bee = (results[call_key(model(), request)] for request in GROUP)
    assert (fox.text, owl.text, fox.latency_ms) == ("fox", "owl", None)
    assert fox.cost_usd == pytest.approx(100e-6)
    assert (eel.failure, bee.failure) == (Failure.EXPIRED, Failure.OVERLOADED)
    assert "stream" not in server.calls[0].body


def test_given_its_group_a_batch_archives_requests_and_misses_none(server, batches, model):
    results = batches("collect", batches("submit", GROUP[:1]), GROUP[:2])

    fox, owl = (results[call_key(model(), request)] for request in GROUP[:2])
    assert json.loads(fox.raw_request) == server.calls[0].body
    assert owl.retryable


def test_a_running_batch_can_be_cancelled_but_not_collected(server, batches):
    server.hold_batches = True
    batch_id = batches("submit", GROUP)
    assert batches("poll", batch_id) == BatchStatus(batch_id, ended=False, total=4, finished=0)
    with pytest.raises(CallError, match="pending"):
        batches("collect", batch_id)

    batches("cancel", batch_id)

    assert [r.failure for r in batches("collect", batch_id).values()] == [Failure.CANCELLED] * 4


def test_a_batch_whose_id_was_lost_is_found_among_others(batches):
    since = datetime.now(UTC)
    batches("submit", OTHERS)
    assert batches("find", GROUP, since) is None

    lost = batches("submit", GROUP)
    batches("submit", OTHERS)

    assert batches("find", GROUP[::-1], since) == lost
    assert batches("find", GROUP, since, [lost]) is None


@pytest.mark.parametrize("kind", ["anthropic"])
def test_a_running_batch_of_the_same_size_is_not_guessed_at(server, batches):
    server.hold_batches = True
    batches("submit", OTHERS)

    with pytest.raises(CallError, match="pending"):
        batches("find", GROUP, datetime.now(UTC))


@pytest.mark.parametrize("kind", ["openai"])
def test_a_batch_refused_whole_gives_its_reason(server, batches):
    server.hold_batches = True
    batch_id = batches("submit", GROUP)
    server.batches[batch_id].status = "failed"

    with pytest.raises(CallError, match="bad_request: Bad file"):
        batches("collect", batch_id)


def test_an_unknown_batch_is_not_found(batches):
    with pytest.raises(CallError, match="not_found"):
        batches("poll", "batch9")


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 2), ("MAX_BYTES", 3000)])
def test_groups_keep_to_the_limits_and_hold_no_repeats(model, monkeypatch, limit, value):
    for api in (OpenAIBatches, AnthropicBatches):
        monkeypatch.setattr(api, limit, value)
    requests = [Request(("x" * 1000,), sample=k) for k in (1, 1, 2, 3, 4, 5)]

    groups = Batches(Client(model())).split(requests)

    assert [[request.sample for request in group] for group in groups] == [[1, 2], [3, 4], [5]]
