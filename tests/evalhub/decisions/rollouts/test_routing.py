import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalhub.decisions.routing import rules, runs
from evalhub.decisions.routing.rules import Needs
from scoring.errors import BadInput
from scoring.jobs.running import run_waiting
from scoring.providers import load_config
from tests.making import import_outputs
from tests.releasing import bearer, configure

TIERS = """
[routing]
default = "next"
fallback = "chat"
[[routing.rules]]
complexity_at_least = 0.95
use = "person"
[[routing.rules]]
complexity_under = 0.3
use = "chat"
"""


@pytest.mark.parametrize(
    ("needs", "use", "fallback"),
    [
        (Needs(0.29, False, 200_000), "fast", "person"),
        (Needs(0.3, False, 10), "strong", "fast"),
        (Needs(0.1, True, 10), "strong", "fast"),
        (Needs(0.1, False, 200_001), "long", "fast"),
        (Needs(0.1), "strong", "fast"),
    ],
)
def test_the_first_rule_that_fits_decides(needs, use, fallback):
    route = rules.read_draft(rules.EXAMPLE).route(needs)

    assert (route.use, route.fallback) == (use, fallback)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("complexity_under", "complexity_undr", r"rules\[2\].complexity_undr .* complexity_under"),
        ("0.3", "30", r"rules\[2\].complexity_under should be less"),
        ("0.3", "0.0", "no request can meet"),
        ("complexity_under = 0.3", "", "needs a condition"),
        ('default = "next"', 'default = "nxt"', "routing.default is “nxt”"),
    ],
)
def test_a_mistake_names_its_key(tmp_path, monkeypatch, old, new, words):
    configure(tmp_path, monkeypatch, TIERS.replace(old, new))

    with pytest.raises(BadInput, match=words):
        rules.configured(load_config())


@given(
    st.text(st.characters(categories=["L", "P", "S"]), min_size=1, max_size=9), st.floats(0.01, 1)
)
def test_rules_survive_being_written_out(alias, level):
    table = {"default": alias, "fallback": "b", "rules": [{"use": "c", "complexity_under": level}]}

    assert rules.read_draft(rules.read_routing(table).as_toml()).as_json() == table


def test_the_api_routes_to_a_snapshot_or_to_a_person(client, lead, tmp_path, monkeypatch):
    configure(tmp_path, monkeypatch, TIERS)
    terms = {"content_type": "application/json", "headers": bearer(lead, "app")}

    usual, hard = (
        client.post("/api/route", {"user": "ann", "complexity": level}, **terms).json()
        for level in (0.5, 1)
    )

    assert (usual["choice"]["snapshot"], usual["fallback"]["snapshot"]) == ("new-2", "old-1")
    assert hard == {"rule": 1, "choice": None, "fallback": None}


@pytest.fixture
def answers():
    """Ten easy, nine hard and one impossible case. The cheap model is right on five easy ones."""
    levels = ["0.1"] * 10 + ["hard"] * 9 + ["1"]
    import_outputs(
        {"case": f"c{n}", "prompt": f"Say yes, {n}.", "kind": "text", "expect": {"exact": "yes"}}
        | {"model": model, "output": "yes" if n < right else "no", "cost_usd": cost}
        | {"tags": {"complexity": level}}
        for n, level in enumerate(levels)
        for model, right, cost in (("old-1", 5, 0.01), ("new-2", 20, 0.1))
        if (model, n) != ("new-2", 18)
    )


def test_a_replay_takes_each_case_from_the_run_that_its_rule_chooses(answers):
    routing = rules.read_draft(TIERS)
    chosen = runs.choose_runs(routing, {}, load_config())

    result = runs.replay_later(lambda share: None, rules=routing.as_json(), runs=chosen)

    figures = {each["name"]: each for each in result["figures"]}
    assert (result["answered"], result["fell_back"]) == ({"next": 8, "chat": 11, "person": 1}, 1)
    assert figures["Cost of a request"]["routed"]["value"] == pytest.approx(0.91 / 19)
    assert figures["exact"]["routed"]["value"] == pytest.approx(13 / 19)
    assert figures["exact"]["change"]["value"] == pytest.approx(-5 / 18)


def test_a_lead_replays_a_draft_and_a_mistake_keeps_it(answers, as_lead):
    assert (
        "complexity_undr"
        in as_lead.post("/decisions/routing/", {"rules": TIERS.replace("under", "undr")}).context[
            "text"
        ]
    )
    address = as_lead.post("/decisions/routing/", {"rules": TIERS}).url
    run_waiting()

    assert "Against “next” alone, these rules cost 50% less" in as_lead.get(address).text
