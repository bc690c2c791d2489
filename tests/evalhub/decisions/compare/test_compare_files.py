import random

import lxml.html
import pytest

from scoring.errors import BadInput
from tests.deciding import answers
from tests.making import BROKEN, grid


def ratings(model, scores, rater="ann", kind="human", **columns):
    given = {"model": model, "rater": rater, "rater_kind": kind, "dimension": "Looks", **columns}
    return [
        given | {"item": f"{model}-{n}", "case": f"c{n}", "score": s} for n, s in enumerate(scores)
    ]


TWO_MODELS = ratings("m1", [3, 3, 2] * 10) + ratings("m2", [1, 2, 2] * 10)


def test_a_ratings_file_gives_means_and_a_verdict_and_makes_no_workspace(workspace):
    found = workspace.json("compare", workspace.write("r.jsonl", TWO_MODELS))["dimensions"]["Looks"]

    assert found["models"]["m1"]["n"] == 30
    assert found["models"]["m1"]["mean"] == pytest.approx(8 / 3)
    [pair] = found["pairs"]
    assert (pair["a"], pair["b"], pair["difference"], pair["verdict"]) == ("m1", "m2", 1, "a")
    assert not workspace.home.exists()


def test_the_order_of_rows_changes_nothing(folder):
    shuffled = random.Random(1).sample(TWO_MODELS, 60)

    assert folder.json("compare", folder.write("a.jsonl", TWO_MODELS)) == folder.json(
        "compare", folder.write("b.jsonl", shuffled)
    )


def test_judges_picked_and_unblinded_ratings_stay_out_of_peoples_means(folder):
    rows = TWO_MODELS + ratings("m1", [1] * 30, "eye", "judge")
    rows += ratings("m1", [1] * 30, "bob", drawn="picked") + ratings(
        "m1", [1] * 30, "cy", blind=False
    )

    found = folder.json("compare", folder.write("r.jsonl", rows))["dimensions"]["Looks"]

    assert found["models"]["m1"]["mean"] == pytest.approx(8 / 3)


def test_a_lenient_judge_is_corrected_and_its_own_mean_comes_with_its_audit(folder):
    rows = ratings("m1", [1, 2] * 15) + ratings("m1", [2, 3] * 150, "eye", "judge")

    found = folder.json("compare", folder.write("r.jsonl", rows), "--judge", "eye")

    model = found["dimensions"]["Looks"]["models"]["m1"]
    assert model["mean"] == pytest.approx(1.5, abs=0.01)
    assert (model["judge"]["mean"], model["judge"]["audit"]) == (2.5, "revise")
    assert model["judge"]["worth"] == pytest.approx(270, rel=0.1)


def test_a_judge_that_no_person_checked_gives_no_corrected_mean(folder):
    name = folder.write("r.jsonl", ratings("m1", [2, 3] * 10, "eye", "judge"))

    model = folder.json("compare", name, "--judge", "eye")["dimensions"]["Looks"]["models"]["m1"]

    assert (model["mean"], model["judge"]["audit"]) == (None, "unaudited")


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (TWO_MODELS, ["--judge", "eye"], "No judge named “eye”"),
        (TWO_MODELS, ["--metric", "Smell"], "Metrics: Looks"),
        (TWO_MODELS, ["--scale", "1,2"], "3 is not on the scale"),
        ([row | {"model": ""} for row in TWO_MODELS], [], "must name its model"),
        ([{"colour": "red"}], [], "neither ratings nor outputs"),
        (answers("m1", 3), ["--judge", "eye"], "holds outputs"),
    ],
)
def test_bad_input_names_its_cause(folder, rows, options, message):
    with pytest.raises(BadInput, match=message):
        folder.run("compare", folder.write("r.jsonl", rows), *options)


def test_an_outputs_file_is_compared_on_checks_and_lines(folder):
    rows = grid(4)
    rows[0]["output"] = BROKEN

    found = folder.json("compare", folder.write("o.jsonl", rows))

    assert found["checks"]["parseable"]["models"]["alpha-1"]["mean"] == 0.75
    assert found["lines"]["parseability"]["pairs"][0]["moved_most"] == [
        {"case": "c0", "a": 0, "b": 1}
    ]
    assert found["checks"]["parseable"]["pairs"][0]["templates"] == "unknown"
    assert "occlusion" not in found["lines"]  # Nothing asked for it.


def test_a_tag_shows_where_the_difference_lies(folder):
    rows = answers("m1", 40) + answers("m2", 40, wrong=range(20)) + answers("m3", 20)
    rows = [row | {"tags": {"half": "first" if row["case"] < "q020" else "last"}} for row in rows]

    halves = folder.json("compare", folder.write("o.jsonl", rows))["checks"]["exact"]["by_tag"][
        "half"
    ]

    assert [half["pairs"][0]["verdict"] for half in halves.values()] == ["a", "inconclusive"]
    assert halves["last"]["models"]["m3"]["mean"] is None


def test_the_decision_table_holds_models_to_budgets_and_finds_the_beaten(folder):
    folder.configure("[budgets]\ncost_usd = 0.02")
    rows = answers("dear", 20, cost_usd=0.03) + answers("cheap", 20, range(4), cost_usd=0.01)
    rows += answers("worse", 20, range(4), cost_usd=0.015)

    found = folder.json("compare", folder.write("o.jsonl", rows))["decision"]

    assert {name: m["beaten_by"] for name, m in found["models"].items()} == {
        "dear": None,
        "cheap": None,
        "worse": "cheap",
    }
    assert found["models"]["dear"]["cost_usd"]["over"]
    assert found["finding"].endswith("cheap has the best mean within the budgets")


def test_the_report_loads_nothing_and_keeps_names_as_text(folder):
    rows = answers("<img src=x>", 20, cost_usd=1) + answers("m2", 20, range(12), cost_usd=2)

    printed = folder.run("compare", folder.write("o.jsonl", rows), "--html", "report.html")

    text = (folder.path / "report.html").read_text()
    page = lxml.html.fromstring(text)
    assert page.findtext(".//h1") == "<img src=x> beats m2 on All checks"
    assert printed.startswith("<img src=x> beats m2 on All checks.")
    assert not page.xpath("//*[@src] | //link | //script | //a[not(starts-with(@href, '#'))]")
    assert "Say yes" not in text
