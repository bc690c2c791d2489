from collections import Counter

import pytest

from scoring.errors import BadInput
from scoring.evalsets import drafts, editing
from scoring.evalsets.browsing import Search
from scoring.evalsets.generating import add_probes, as_row, fill_cell
from scoring.evalsets.rotation import rotate
from scoring.probes.generate import Scene, generate
from tests.making_sets import add, contents, draft, published

pytestmark = pytest.mark.django_db
BICYCLES = b"subjects: {bike: {phrase: a bike, aspect: 1.6, parts: [frame]}}"


def spread(rows, key):
    return Counter(row["tags"].get(key) for row in rows.values())


def test_a_rotation_keeps_the_coverage_the_bridge_and_regression_cases():
    version = add_probes(51, set_name="qa", seed=1, private_share=0.5).draft
    kept = version.members.order_by("name")[0].name
    version.members.filter(name=kept).update(regression=[{"check": "parseable"}])
    editing.tag("qa", editing.Selection(search=Search("duck")), {"team": "red"}, by="lee")
    old = contents(published("collected"))

    done = rotate("qa", by="lee", bridge=0.2, seed=2)

    new = contents(done.draft)
    assert (done.fresh, done.bridge, done.regression, done.others) == (40, 10, 1, 1)
    bridge = {name for name, row in new.items() if row["tags"].get("bridge") == "v1"}
    assert old.keys() & new.keys() == bridge | {kept, "collected"}
    for key in (*Scene._fields, "difficulty", "task", "input", "language", "team"):
        assert spread(new, key) == spread(old, key)
    assert sum(row["private"] for row in new.values()) == 26
    assert len({row["prompt"] for row in [*old.values(), *new.values()]}) == 52 + 40


def test_the_same_seed_gives_the_same_rotation():
    hashes = set()
    for name in ("one", "two"):
        add_probes(10, set_name=name, seed=1)
        drafts.publish(name, by="lee")
        rotate(name, by="lee", seed=1)
        hashes.add(drafts.publish(name, by="lee").hash)
    assert len(hashes) == 1


def test_the_next_rotation_waits_for_publishing_and_marks_a_bridge_of_its_own():
    add_probes(10, set_name="qa", seed=1)
    drafts.publish("qa", by="lee")
    rotate("qa", by="lee", seed=2)
    with pytest.raises(BadInput, match="already"):
        rotate("qa", by="lee")
    drafts.publish("qa", by="lee")
    assert spread(contents(rotate("qa", by="lee", seed=3).draft), "bridge") == {"v2": 2, None: 8}


def test_cases_from_a_teams_templates_are_renewed_once_those_are_known():
    published(*(as_row(probe, private=False) for probe in generate(5, 1, BICYCLES)))
    with pytest.raises(BadInput, match="scene templates"):
        rotate("qa", by="lee")
    rotate("qa", by="lee", seed=2, templates=BICYCLES)
    drafts.publish("qa", by="lee")
    assert spread(contents(rotate("qa", by="lee", seed=3).draft), "subject") == {"bike": 5}


def test_an_edit_during_a_rotation_stops_it_and_is_kept():
    add_probes(3, set_name="qa", seed=1)
    old = contents(drafts.publish("qa", by="lee"))
    with pytest.raises(drafts.Conflict):
        rotate("qa", by="lee", progress=lambda share: add("meanwhile"))
    assert contents(draft()).keys() == old.keys() | {"meanwhile"}


def test_knowing_the_seed_and_the_public_cases_gives_no_private_case(settings):
    def private_prompts(name):
        add_probes(8, set_name=name, seed=1, private_share=0.5)
        drafts.publish(name, by="lee")
        first = contents(fill_cell(name, {"difficulty": "hard"}, seed=1).draft)
        rows = [*first.values(), *contents(rotate(name, by="lee", seed=1).draft).values()]
        assert not any("seed" in row["tags"] for row in rows)
        return {row["prompt"] for row in rows if row["private"]}

    ours = private_prompts("ours")
    assert ours and ours == private_prompts("again")
    settings.SECRET_KEY = "another workspace's"
    assert ours.isdisjoint(private_prompts("theirs"))
