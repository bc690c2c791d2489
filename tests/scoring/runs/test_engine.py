import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.db import connection

from scoring.errors import BadInput
from scoring.jobs.running import Cancelled
from scoring.providers import Batches, Failure, Finish, Model, Provider, Request
from scoring.providers.tables import Prices
from scoring.runs.calls import archive, limits
from scoring.runs.calls.engine import Ask, Stop, call_all, forecast
from scoring.runs.calls.models import Batch, Call, Caller
from tests import model_server as ms
from tests.workspaces import eventually

pytestmark = pytest.mark.django_db
both_kinds = pytest.mark.parametrize("kind", ["openai", "anthropic"])
PRICED = {"prices": Prices(input=10.0, output=20.0), "max_output_tokens": 100}


def model_at(server, kind="openai", provider=None, **parameters):
    settings = {"name": "local", "kind": kind, "base_url": server.url} | (provider or {})
    return Model(name="fast", provider=Provider(**settings), snapshot="m-1", **parameters)


def asks(count, first=0):
    return [Ask(n, Request((f"Case {n}",))) for n in range(first, first + count)]


def call(model, wanted, purpose="test", **options):
    results = []
    tally = call_all(model, wanted, purpose=purpose, receive=results.extend, **options)
    return tally, sorted(results, key=lambda result: result.label)


@both_kinds
def test_a_repeat_makes_no_call_and_gives_the_same_replies(server, kind):
    server.reply = lambda call: f"{call.text}, reply {len(server.calls)}\0"
    _, first = call(model_at(server, kind), asks(5))
    tally, second = call(model_at(server, kind), asks(5), "another")

    assert (len(server.calls), tally.cached) == (5, 5)
    assert [r.text for r in second] == [r.text for r in first]
    assert all(r.text.startswith(f"Case {r.label},") for r in second)


def test_samples_are_real_calls_and_equal_asks_share_one(server):
    same = Request(("Draw.",))
    _, results = call(model_at(server), [Ask(n, same, 1 + n % 3) for n in range(9)])

    assert (len(results), len(server.calls)) == (9, 3)


def test_fresh_calls_pass_the_cache_but_are_not_repeated_on_resuming(server):
    model = model_at(server)
    call(model, asks(2))
    call(model, asks(2), "monday", fresh=True)
    call(model, asks(3), "monday", fresh=True)

    assert len(server.calls) == 2 + 3
    assert (forecast(model, asks(4)).cached, forecast(model, asks(4), fresh=True).cached) == (3, 0)


def test_passing_failures_are_retried_and_each_attempt_is_archived(server):
    server.script(ms.rate_limited(), ms.SERVER_ERROR, ms.BROKEN_STREAM)
    _, [result] = call(model_at(server), asks(1))

    failures = Call.objects.order_by("pk").values_list("failure", flat=True)
    assert list(failures) == ["rate_limited", "server", "broken_reply", ""]
    assert (result.text, result.finish) == (ms.SVG, Finish.COMPLETE)
    assert json.loads(archive.read(result.call.request_hash)) == server.calls[-1].body
    assert archive.read(result.call.reply_hash).endswith(b"data: [DONE]\n\n")


def test_an_error_is_never_cached(server):
    server.script(ms.Answer("Too long.", status=400))
    _, [failed] = call(model_at(server), asks(1))
    _, [again] = call(model_at(server), asks(1))

    assert (failed.text, failed.error.failure) == (None, Failure.BAD_REQUEST)
    assert (again.text, len(server.calls)) == (ms.SVG, 2)


def test_no_credit_stops_the_calls_without_a_retry(server):
    server.reply = lambda call: ms.OUT_OF_CREDIT
    tally, _ = call(model_at(server, provider={"max_concurrency": 2}), asks(50))

    assert (tally.stop, len(server.calls)) == (Stop.REFUSED, 2)


def test_the_breaker_spares_a_provider_that_is_down(server):
    server.reply = lambda call: ms.OVERLOADED
    tally, _ = call(model_at(server, provider={"max_concurrency": 1}), asks(100))

    # Five open the breaker, and five probes fail.
    assert (tally.stop, len(server.calls)) == (Stop.UNAVAILABLE, 10)


def test_the_breaker_closes_when_a_probe_gets_through(server):
    server.script(*[ms.SERVER_ERROR] * 7)
    tally, _ = call(model_at(server, provider={"max_concurrency": 1}), asks(10))

    assert (tally.stop, tally.replies) == (None, 10)


def test_a_provider_that_fails_each_first_attempt_is_not_taken_for_down(server):
    server.reply = lambda call: ms.SVG if server.calls.count(call) > 1 else ms.SERVER_ERROR
    tally, _ = call(model_at(server), asks(20))

    assert (tally.stop, tally.replies, len(server.calls)) == (None, 20, 40)


def test_no_call_is_made_within_a_retry_after(server):
    times = []
    server.reply = lambda call: (
        times.append(time.monotonic()) or (ms.SVG if times[1:] else ms.rate_limited("0.3"))
    )
    call(model_at(server, provider={"max_concurrency": 1}), asks(2))

    assert times[1] - times[0] >= 0.3


def test_a_wait_of_hours_stops_the_calls(server):
    server.script(ms.rate_limited("7200"))
    tally, _ = call(model_at(server), asks(1))

    assert tally.stop is Stop.UNAVAILABLE
    assert "120 minutes" in tally.stopped


def test_the_buckets_fill_at_evaluations_share_of_the_quota(server, monkeypatch):
    quota = {"requests_per_minute": 240, "tokens_per_minute": 12_000, "quota_share": 0.5}
    provider = model_at(server, provider=quota).provider  # 2 requests and 100 tokens a second.

    def turn_at(seconds):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: 1e9 + seconds)
            return limits.Turn(provider, "me")

    turn = turn_at(0)
    turn.take(requests=2)
    assert turn.wait_s() == 0.5
    turn.take(tokens=400)
    turn.save([], wants_more=True)
    assert [turn_at(seconds).wait_s() for seconds in (0, 1, 3)] == [3, 2, 0]


def test_calls_keep_to_the_request_bucket(server):
    started = time.monotonic()
    call(model_at(server, provider={"requests_per_minute": 600}), asks(14))

    assert time.monotonic() - started >= 0.4  # Ten at once, then one each 0.1 s.


@pytest.mark.django_db(transaction=True)
def test_workers_share_one_cap_and_never_make_the_same_call(server):
    server.delay = 0.03
    model = model_at(server, provider={"max_concurrency": 3})

    def worker(first):
        try:
            return call(model, asks(12, first), f"worker {first}")[0].replies
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(worker, (0, 1, 6))) == [12, 12, 12]
    assert (server.peak, len(server.calls)) == (3, 18)


def test_a_spending_cap_holds_across_resuming(server):
    model = model_at(server, **PRICED)  # $0.002 a call, and $0.0021 at most.
    first, _ = call(model, asks(20), spending_cap=0.011)
    second, _ = call(model, asks(20), spending_cap=0.011)

    assert first.stop is second.stop is Stop.SPENDING_CAP
    assert len(server.calls) == 5


def test_a_call_of_unknown_cost_counts_at_its_highest_against_the_cap(server):
    no_usage = b'{"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}'
    server.reply = lambda call: ms.Answer(raw=no_usage)
    _, results = call(model_at(server, **PRICED), asks(20), spending_cap=0.005)

    assert [result.call.cost_usd for result in results] == [None, None]


def test_a_cap_without_prices_is_refused(server):
    with pytest.raises(BadInput, match=r"models\.fast\.prices"):
        call(model_at(server), asks(1), spending_cap=5)


def test_a_refused_parameter_is_remembered(server):
    server.refuses = ["temperature"]
    model = model_at(server, temperature=0.2)
    call(model, asks(1))
    _, [result] = call(model, asks(1, first=1))

    assert ["temperature" in each.body for each in server.calls] == [True, False, False]
    assert "temperature" not in result.call.sent


def test_cancelling_hangs_up_and_keeps_what_was_paid_for(server):
    server.reply = lambda call: ms.Answer(delay=0 if call.text == "Case 0" else 60)

    def progress(share):
        if share:
            raise Cancelled

    with pytest.raises(Cancelled):
        call(model_at(server), asks(3), progress=progress)

    assert (Call.objects.count(), Caller.objects.count()) == (1, 0)
    assert eventually(lambda: server.active == 0, 10)


def test_results_come_on_the_callers_thread(server):
    threads = set()
    receive = lambda results: threads.add(threading.current_thread())  # noqa: E731
    call_all(model_at(server), iter(asks(3)), purpose="test", receive=receive)

    assert threads == {threading.current_thread()}


def test_an_echoed_key_reaches_no_row_archive_or_log(server, monkeypatch, caplog):
    monkeypatch.setenv("LOCAL_KEY", key := "sk-a-made-up-key")
    server.script(ms.Answer(f"Bad {key}", status=500), ms.Answer(f"Hello {key}"))
    with caplog.at_level(logging.INFO, "evalhub.calls"):
        _, [result] = call(model_at(server, provider={"api_key_env": "LOCAL_KEY"}), asks(1))

    hashes = [h for pair in Call.objects.values_list("request_hash", "reply_hash") for h in pair]
    stored = [str(list(Call.objects.values())), *(str(archive.read(h)) for h in hashes)]
    assert key not in "".join([*stored, result.text, caplog.text])
    assert [json.loads(line)["failure"] for line in caplog.messages] == ["server", ""]


def test_a_half_written_archive_is_mended():
    content_hash = archive.keep(b"a request")
    [path] = settings.WORKSPACE.rglob(f"{content_hash}.gz")
    path.write_bytes(path.read_bytes()[:5])

    assert archive.read(archive.keep(b"a request")) == b"a request"


@both_kinds
def test_a_batch_gives_each_ask_its_own_reply_at_half_price(server, kind):
    server.reply = lambda call: call.text
    server.refuses = ["temperature"]
    server.script(
        ms.Answer("Case 0"), ms.EXPIRED, ms.Answer("No.", status=400, code="invalid_request_error")
    )
    tally, results = call(model_at(server, kind, temperature=0.2, **PRICED), asks(5), batch=True)

    assert [r.text for r in results] == ["Case 0", "Case 1", None, "Case 3", "Case 4"]
    assert [len(batch.bodies) for batch in server.batches.values()] == [4, 1]
    assert (results[4].call.cost_usd, tally.cached) == (pytest.approx(0.001), 0)


class Crash(BaseException):
    pass


def once_sent(error):
    def progress(share):
        if Batch.objects.exclude(remote_id="").exists():
            raise error

    return progress


@both_kinds
@pytest.mark.parametrize("id_was_saved", [True, False])
def test_a_batch_is_not_sent_again_after_a_crash(server, kind, id_was_saved):
    server.hold_batches = True
    with pytest.raises(Crash):
        call(model_at(server, kind), asks(4), batch=True, progress=once_sent(Crash))
    if not id_was_saved:
        Batch.objects.update(remote_id="")
    server.end_batch("batch0")
    tally, _ = call(model_at(server, kind), asks(4), batch=True)

    assert (tally.replies, len(server.batches), len(server.calls)) == (4, 1, 4)


def test_a_batch_is_collected_by_a_resume_that_asks_for_no_batch(server):
    server.hold_batches = True
    with pytest.raises(Crash):
        call(model_at(server), asks(4), batch=True, progress=once_sent(Crash))
    server.end_batch("batch0")
    tally, _ = call(model_at(server), asks(6))

    assert (tally.replies, len(server.batches), len(server.calls)) == (6, 1, 6)


def test_a_batch_that_never_left_is_sent_after_a_crash(server, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Batches, "submit", lambda *_: 1 / 0)
        call(model_at(server), asks(4), batch=True)
    tally, _ = call(model_at(server), asks(4), batch=True)

    assert (tally.replies, len(server.batches)) == (4, 1)


@both_kinds
def test_cancelling_cancels_the_batch_and_resuming_sends_another(server, kind):
    server.hold_batches = True
    with pytest.raises(Cancelled):
        call(model_at(server, kind), asks(4), batch=True, progress=once_sent(Cancelled))
    server.hold_batches = False
    tally, _ = call(model_at(server, kind), asks(4), batch=True)

    assert [batch.status for batch in server.batches.values()] == ["cancelled", "completed"]
    assert (tally.replies, tally.errors) == (4, 0)


def test_batches_keep_to_the_spending_cap(server):
    tally, _ = call(model_at(server, **PRICED), asks(20), batch=True, spending_cap=0.0065)

    assert (tally.stop, tally.replies) == (Stop.SPENDING_CAP, 5)  # One at $0.002, four at $0.001.
