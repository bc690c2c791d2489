from datetime import timedelta

import numpy as np
import pytest

from scoring.errors import BadInput
from scoring.evalsets import drafts, results
from scoring.evalsets.coverage import coverage
from scoring.evalsets.generating import add_probes, fill_cell, templates_for
from scoring.evalsets.health import health
from scoring.evalsets.rotation import rotate
from scoring.stats.proportions import rate
from tests.making_sets import add, answer, case, draft, published

pytestmark = pytest.mark.django_db


def test_thin_cells_include_empty_ones_and_cases_that_lack_a_tag():
    full = (case(f"a{n}", task_type="sum", language="en") for n in range(20))
    nearly = (case(f"b{n}", task_type="quiz", language="de") for n in range(19))
    matrix = coverage(add(*full, *nearly, case("c", task_type="sum")))

    thin = {tuple(cell.tags.values()): cell.count for cell in matrix.thin()}
    assert thin == {("quiz", "de"): 19, ("sum", None): 1, ("sum", "de"): 0, ("quiz", "en"): 0}
    assert (matrix.size, matrix.thin_count) == (5, 4)
    heat = matrix.heat_map("task_type", "language")
    assert (heat.down, heat.across) == (["sum", "quiz"], ["en", "de", None])
    assert [[cell.count for cell in row] for row in heat.rows] == [[20, 0, 1], [0, 19, 0]]


def test_filling_a_cell_brings_it_to_twenty_once():
    add_probes(30, set_name="qa", seed=1, private_share=0.5)  # Each subject twice.
    cell = {"task": "svg-scene", "difficulty": "hard"}
    assert fill_cell("qa", cell, seed=2).added == 10
    counts = coverage(draft(), ["difficulty"]).counts
    assert (counts["hard",], counts.total(), health(draft()).private) == (20, 40, 20)
    with pytest.raises(BadInput, match="enough"):
        fill_cell("qa", cell)


def test_a_cell_can_be_filled_only_by_templates_that_make_its_tags():
    eval_set = add("a").eval_set
    assert templates_for(eval_set, {"language": "de"}) is None
    add_probes(1, set_name="qa", seed=1, templates=b"tags: {language: de}")
    assert fill_cell("qa", {"language": "de", "light": "top"}, seed=2).added >= 19
    with pytest.raises(BadInput, match="No scene template"):
        fill_cell("qa", {"language": "fr"})


@pytest.mark.parametrize(("cases", "half", "ok"), [(200, 100, True), (199, 99, False)])
def test_health_asks_for_200_cases_with_half_generated_and_half_private(cases, half, ok):
    terms = {"private": True, "origin": "generated"}
    rows = (case(f"c{n}", **terms if n < half else {}) for n in range(cases))
    version = add(*rows, case("outside", origin="promoted", private=True))
    assert [sign.ok for sign in health(version).signs[:3]] == [ok] * 3


def test_rotation_falls_due_a_quarter_after_the_last_and_small_edits_do_not_put_it_off():
    add_probes(5, set_name="qa", seed=1)
    first = drafts.publish("qa", by="lee")
    edited = published("a")
    due = first.published_at + timedelta(days=91)
    assert health(edited, now=due - timedelta(seconds=1)).signs[-1].ok
    assert not health(edited, now=due).signs[-1].ok
    rotate("qa", by="lee", seed=2)
    assert health(drafts.publish("qa", by="lee"), now=due).signs[-1].ok


def test_cases_that_all_models_pass_or_fail_are_named():
    version = published("easy", "hard", "telling", "flaky", "lonely")
    answer(
        "m1",
        {
            "easy": ["yes"],
            "hard": ["no"],
            "telling": ["yes"],
            "flaky": ["yes", "no"],
            "lonely": ["yes"],
        },
    )
    answer("m2", {"easy": ["yes"], "hard": [""], "telling": ["no"], "flaky": ["yes"]})
    found = results.results(version)
    assert (found.compared, found.all_pass, found.all_fail) == (4, ["easy"], ["hard"])


def test_a_model_that_knows_only_the_public_cases_stands_out():
    version = published(*(case(f"c{n}", private=n >= 20) for n in range(40)))
    answer("leaky", {f"c{n}": ["yes" if n < 25 else "no"] for n in range(40)})
    answer("fair", {f"c{n}": ["yes" if n % 2 else "no"] for n in range(40)})
    answer("fair", {"c20": ["nope"] * 30})  # One case, run again and again, is still one case.
    fair, leaky = results.results(version).gaps
    assert (fair.gap.value, fair.suspect, fair.thin) == (0, False, False)
    assert (leaky.gap.value, leaky.suspect) == (0.75, True)


def test_the_gaps_interval_holds_the_truth_about_95_times_in_100():
    chance, cases, held = np.random.default_rng(1), np.repeat(np.arange(40), 3), 0
    for _ in range(400):  # Three samples of each case, which pass or fail much alike.
        a, b = (chance.random(120) < chance.beta(p, 1 - p, 40)[cases] for p in (0.9, 0.7))
        low, high = results.difference(rate(a, cases).share, rate(b, cases).share, 40).interval
        held += low <= 0.2 <= high
    assert 368 <= held <= 396
