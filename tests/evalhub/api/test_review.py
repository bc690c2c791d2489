import json

import pytest

from scoring.ratings.models import Rating, Vote
from tests import making

SCORES = dict.fromkeys(making.DIMENSIONS, 2)


@pytest.fixture
def ann(script, person):
    return script(person("ann"), "review")


def test_a_reviewer_rates_blind_until_all_is_done(ann):
    signed = making.svg().replace('id="sun"', 'id="by-alpha-1"')
    making.import_outputs([row | {"output": signed} for row in making.grid(1)], "alpha-1 trial")

    while card := (dealt := ann.post("/review/next"))["card"]:
        drawing = ann.client.get(card["sides"][0]["drawing"]).text
        assert "<circle" in drawing and "alpha" not in json.dumps(card) + drawing
        assert ann.post("/review/next")["card"]["token"] == card["token"]
        ann.send("PUT", f"/review/{card['token']}", {"scores": SCORES | {"Editability": None}})

    assert dealt["all_done"]
    assert list(Rating.objects.values_list("scores", "blind")) == [([2, 2, 2, 2, None], True)] * 2
    assert "alpha" not in json.dumps(ann.get("/review/mine"))


def test_an_answer_sent_twice_counts_once_and_a_later_revision_corrects_it(ann):
    making.import_outputs(making.grid(1))
    address = f"/review/{ann.post('/review/next')['card']['token']}"

    for revision, score in [(1, 1), (1, 1), (2, 3)]:
        ann.send("PUT", address, {"scores": SCORES | {"Editability": score}, "revision": revision})

    [own] = ann.items("/review/mine")
    assert (own["scores"]["Editability"], own["revision"], Rating.objects.count()) == (3, 2, 2)


@pytest.mark.parametrize("scores", [{}, SCORES | {"Editability": 4}, SCORES | {"Charm": 1}])
def test_an_answer_that_does_not_fit_the_rubric_is_refused(ann, scores):
    making.import_outputs(making.grid(1))
    token = ann.post("/review/next")["card"]["token"]

    ann.send("PUT", f"/review/{token}", {"scores": scores}, status=400)

    assert not Rating.objects.exists()


def test_one_reviewer_reaches_nothing_of_another(ann, script, person):
    bob = script(person("bob"), "review")
    making.import_outputs(making.grid(1))
    token = ann.post("/review/next")["card"]["token"]
    ann.send("PUT", f"/review/{token}", {"scores": SCORES})

    bob.send("PUT", f"/review/{token}", {"scores": SCORES}, status=404)
    bob.get(f"/review/{token}/drawing/a", status=404)
    assert bob.items("/review/mine") == []


def test_a_pair_is_voted_on_or_skipped(ann):
    making.import_outputs(making.grid(2), kind="votes")
    skipped = ann.post("/review/next")["card"]
    ann.post(f"/review/{skipped['token']}/skip", status=204)
    card = ann.post("/review/next")["card"]
    left = ann.client.get(card["sides"][0]["drawing"]).text

    ann.send("PUT", f"/review/{card['token']}", {"winner": "a"})

    assert card["prompt"] != skipped["prompt"]
    assert Vote.objects.get().model_a == ("alpha-1" if 'r="10"' in left else "beta-2")
    assert ann.items("/review/mine")[0]["winner"] == "a"
