import pytest

from scoring.providers import Model, Provider, Request, Usage, call_key, estimate
from scoring.providers.cost import cost_of

OPENAI = Provider(kind="openai")
LOCAL = Provider(kind="openai", base_url="http://127.0.0.1:8080/v1")


def gpt(provider=OPENAI, **settings):
    return Model(provider=provider, snapshot="gpt-4o-2024-08-06", **settings)


def test_configured_prices_charge_each_kind_of_token():
    model = gpt(prices={"input": 2, "output": 10, "cached_input": 0.2, "cache_write": 2.5})
    usage = Usage(1000, 100, cached_tokens=500, cache_write_tokens=200)

    assert cost_of(model, usage) == pytest.approx((600 + 100 + 500 + 1000) / 1e6)


def test_listed_prices_stand_in_and_halve_in_a_batch():
    assert cost_of(gpt(), Usage(1000, 1000)) == pytest.approx(0.0125)
    assert cost_of(gpt(), Usage(1000, 1000), batch=True) == pytest.approx(0.00625)


def test_an_unknown_cost_is_not_zero():
    assert cost_of(gpt(LOCAL), Usage(10, 10)) is None
    assert cost_of(gpt(), None) is None
    assert estimate(gpt(LOCAL), [Request(("Hi",))]).cost_usd is None


def test_an_estimate_runs_from_short_replies_to_the_cap(png):
    model = gpt(max_output_tokens=1000, prices={"input": 1, "output": 10})

    guess = estimate(model, [Request(("x" * 7, png))] * 10)

    assert (guess.calls, guess.input_tokens) == (10, 10 * (8 + 2 + 100))
    assert guess.output_tokens == (2000, 10_000)
    assert guess.cost_usd == pytest.approx((0.0211, 0.1011))


def test_a_call_key_changes_with_whatever_changes_the_reply(png):
    requests = [Request(("a",), sample=2), Request(("a",), "b"), Request(("a", png))]
    models = [gpt(), gpt(LOCAL), gpt(temperature=0), Model(provider=OPENAI, snapshot="other")]

    keys = [call_key(gpt(), r) for r in requests] + [call_key(m, Request(("a",))) for m in models]

    assert len(set(keys)) == 7


def test_a_call_key_ignores_names_limits_prices_and_caching():
    provider = Provider(name="new", kind="openai", max_concurrency=1)
    renamed = gpt(provider, name="new", temperature=1.0, prices={"input": 1, "output": 1})

    key = call_key(renamed, Request(("a",), cache_prefix=1))

    assert key == call_key(gpt(temperature=1), Request(("a",)))
