from xml.etree import ElementTree

import pytest

from scoring.errors import BadInput
from tests.deciding import answers
from tests.making import NO_VIEWBOX, grid

STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}


@pytest.fixture
def gate(folder):
    """Expects a verdict, and gives the reasons as one text."""

    def run(verdict, candidate, baseline=None, *options):
        words = ["gate", folder.write("new.jsonl", candidate), *options]
        words += ["--baseline", folder.write("old.jsonl", baseline)] if baseline else []
        found = folder.json(*words, status=STATUS[verdict])
        assert found["verdict"] == verdict
        return "\n".join(found["reasons"])

    return run


def test_files_alone_need_no_workspace(workspace):
    new = workspace.write("new.jsonl", answers("new", wrong=range(30)))
    old = workspace.write("old.jsonl", answers("old"))

    found = workspace.json("gate", new, "--baseline", old, status=1)

    assert "30.0 points below the baseline" in found["reasons"][0]
    assert not workspace.home.exists()


def test_a_hard_check_may_fail_on_five_percent_and_no_more(gate):
    def failing(count):
        rows = grid(20, ["new"])
        return [row | {"output": NO_VIEWBOX} for row in rows[:count]] + rows[count:]

    gate("pass", failing(1))
    assert "viewbox_present fails on 2 of 20 outputs (10.0%)" in gate("fail", failing(2))


def test_a_check_is_held_to_the_outputs_that_it_applies_to(gate):
    rows = answers("new") + [
        row | {"expect": {"in_front": [["moon", "sun"]]}} for row in grid(2, ["new"])
    ]

    assert "occlusion_correct fails on 2 of 2 outputs" in gate("fail", rows)


def test_a_pass_says_that_the_rubric_went_unmeasured(gate, folder):
    assert "The rubric went unmeasured" in gate("pass", answers("new"), answers("old"))

    folder.configure('[gate]\nrequire = ["rubric"]')
    assert "the policy requires it" in gate("inconclusive", answers("new"), answers("old"))


def test_a_sure_drop_within_the_tolerance_passes(gate, folder):
    new, old = answers("new", 1000, wrong=range(30)), answers("old", 1000)
    gate("pass", new, old)

    folder.configure("[gate.tolerances]\nexact = 0.01")
    assert gate("fail", new, old).startswith("exact is 3.0 points below")


def test_equal_results_on_too_few_cases_rule_nothing_out(gate):
    # 0.95 ** 59 is the first power under 5%.
    assert "About 60 cases" in gate("inconclusive", answers("new", 58), answers("old", 58))
    gate("pass", answers("new", 59), answers("old", 59))
    assert "Too few cases: 5" in gate("inconclusive", answers("new", 5))


def test_dropping_hard_cases_or_samples_or_expectations_never_helps(gate):
    new, old = answers("new", 200), answers("old", 200)
    eased = [row | {"expect": {"contains": ["e"]}} for row in new[:3]]

    assert "missing 3 of the baseline's 200 cases: q000" in gate("inconclusive", new[3:], old)
    assert "Samples are missing from 3 cases" in gate("inconclusive", new + new[3:], old * 2)
    assert "3 cases have another prompt" in gate("inconclusive", eased + new[3:], old)
    gate("pass", new, old * 2)


def test_a_failure_stays_one_when_cases_are_missing_too(gate):
    reasons = gate("fail", answers("new", 90, wrong=range(40)), answers("old"))

    assert "below the baseline" in reasons and "missing 10" in reasons


def test_a_check_on_a_corner_of_the_set_holds_up_only_a_candidate_that_fell_on_it(gate):
    def rows(model, wrong=()):
        corner = [row | {"expect": {"pattern": "yes"}} for row in answers(model, 12, wrong)]
        return corner + answers(model, 300)[12:]

    gate("pass", rows("new"), rows("old"))
    assert "pattern is 16.7 points below" in gate("inconclusive", rows("new", [0, 1]), rows("old"))


def test_budgets_fail_when_exceeded_and_never_pass_unmeasured(gate, folder):
    folder.configure("[budgets]\np95_latency_ms = 500")
    quick = answers("new", latency_ms=100)

    def with_some(count, latency):
        return [row | {"latency_ms": latency} for row in quick[:count]] + quick[count:]

    gate("pass", with_some(5, 900))
    assert "is 900 ms, over its budget of 500 ms" in gate("fail", with_some(6, 900))
    assert "unknown for 6 outputs" in gate("inconclusive", with_some(6, None))
    assert "went unmeasured" in gate("inconclusive", answers("new"))


def test_a_minimum_needs_no_baseline(gate, folder):
    folder.configure("[gate.minimums]\nexact = 0.8")

    gate("pass", answers("new", wrong=range(5)))
    gate("inconclusive", answers("new", wrong=range(20)))
    assert "under the minimum of 80.0%" in gate("fail", answers("new", wrong=range(40)))


def test_a_misspelt_requirement_is_inconclusive(gate, folder):
    folder.configure('[gate]\nrequire = ["exakt"]')

    assert "did you mean exact?" in gate("inconclusive", answers("new"), answers("old"))


def test_the_policy_may_name_a_baseline_file(gate, folder):
    folder.configure(f'[gate]\nbaseline = "{folder.write("kept.jsonl", answers("old"))}"')

    gate("fail", answers("new", wrong=range(40)))


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("[gate]\nrate_tolerence = 0.1", "gate.rate_tolerence is not a known key. Did you mean"),
        ("[gate]\nmax_failure_rate = 5", "gate.max_failure_rate should be less than"),
        ('[budgets]\ncost_usd = "low"', "budgets.cost_usd should be a valid number"),
        ("[screen]\nbar = nan", "screen.bar should be"),
    ],
)
def test_a_mistake_in_the_policy_names_its_key(gate, folder, policy, message):
    folder.configure(policy)

    with pytest.raises(BadInput, match=message):
        gate("pass", answers("new"))


def test_a_file_of_several_models_needs_one_chosen(gate):
    both = answers("new", wrong=range(40)) + answers("old")

    with pytest.raises(BadInput, match="Choose one with --model: new, old"):
        gate("fail", both)
    gate("fail", both, both, "--model", "new", "--baseline-model", "old")


def test_junit_and_markdown_say_the_same_and_keep_names_as_text(gate, folder):
    new = answers("<b>[x](http://y)</b>", 90, wrong=range(40))

    gate("fail", new, answers("old"), "--junit", "gate.xml", "--markdown", "gate.md")

    suite = ElementTree.parse(folder.path / "gate.xml").find("testsuite")
    failed = [test.get("name") for test in suite if test.find("failure") is not None]
    assert (failed, suite.get("failures"), suite.get("errors")) == (
        ["all_checks", "exact"],
        "2",
        "1",
    )
    summary = (folder.path / "gate.md").read_text()
    assert summary.startswith(r"## \<b\>\[x\](http\://y)\</b\> fails the gate, against old")


@pytest.mark.parametrize(("wrong", "status"), [(10, 0), (45, 0), (60, 1)])
def test_the_screen_rules_out_only_a_whole_interval_under_the_bar(folder, wrong, status):
    name = folder.write("o.jsonl", answers("new", wrong=range(wrong)))

    found = folder.json("screen", name, "--bar", 0.6, status=status)

    assert found["pass_rate"] == (100 - wrong) / 100
