import json
import re
import zipfile

import pytest

from tests.making import BROKEN, grid, svg

# Two people agree on 35 of 50, and by chance on 25: kappa 0.4.
PAIRS = [(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15


def ratings(workspace, name="ratings.jsonl", dimension="Tone"):
    rows = [
        {
            "item": f"i{n}",
            "rater": rater,
            "rater_kind": kind,
            "dimension": dimension,
            "score": score,
        }
        for n, (a, b) in enumerate(PAIRS)
        for rater, kind, score in [("ann", "human", a), ("bob", "human", b), ("eye", "judge", a)]
    ]
    return workspace.write(name, rows)


def test_a_file_is_audited_without_a_workspace_and_as_its_study_would_be(workspace):
    report = workspace.folder / "audit.html"

    result = workspace.json("agreement", ratings(workspace, dimension="<i>Tone"), "--html", report)

    tone = result["dimensions"]["<i>Tone"]
    assert (tone["labels"], tone["humans"]["kappa"]) == ([0, 1], pytest.approx(0.4))
    assert tone["judges"]["eye"]["kappa"] == pytest.approx(0.7)
    assert not workspace.home.exists()
    html = report.read_text()
    assert "&lt;i&gt;Tone" in html
    assert not re.search(r"<script|<i>|\b(src|href)=|url\(", html)
    workspace.run("import", "ratings", "ratings.jsonl", "--study", "s")
    assert workspace.json("agreement", "--study", "s") == result
    assert (
        "frozen" in workspace.run("agreement", "--study", "s", "--threshold", 0.1, status=2).stderr
    )


def test_a_score_off_the_given_scale_is_refused_with_its_row(workspace):
    done = workspace.run("agreement", ratings(workspace), "--scale", "1,2,3", "--json", status=2)

    assert (done.stdout, done.stderr) == (
        "",
        'Error: row 62, column "score": 0 is not on the scale 1, 2, 3.\n',
    )


def test_failures_are_promoted_and_published_by_command(workspace):
    rows = [*grid(2), grid(1, ["gamma-3"])[0] | {"output": BROKEN}]
    workspace.run("import", "outputs", workspace.write("o.jsonl", rows), "--study", "s")
    [failure] = workspace.json("failures", "list")
    assert failure | {"id": 0} == {
        "id": 0,
        "case": "c0",
        "model": "gamma-3",
        "reasons": ["not parseable"],
    }

    workspace.run("failures", "promote", failure["id"], "--set", "kept")
    version = workspace.json("set", "publish", "kept")

    assert (version["version"], version["cases"], len(version["hash"])) == (1, 1, 64)
    assert workspace.json("failures", "list") == []
    [case] = workspace.export("cases", "--set", "kept")
    assert case["regression"] == [{"check": "parseable"}]
    assert "Nothing to publish" in workspace.run("set", "publish", "kept", status=2).stderr


def test_a_zip_of_drawings_imports_and_its_export_adds_nothing(workspace):
    with zipfile.ZipFile(workspace.folder / "drawings.zip", "w") as archive:
        archive.writestr("alpha-1/sun.svg", svg() + "\0")
        archive.writestr("prompts.csv", "case,prompt\nsun,=Draw the sun.\n")
    workspace.run("import", "outputs", "drawings.zip", "--study", "s")
    (workspace.folder / "again.csv").write_text(
        workspace.run("export", "outputs", "--format", "csv").stdout
    )

    workspace.run("import", "outputs", "again.csv", "--study", "s")

    [row] = workspace.export("outputs")
    assert (row["case"], row["prompt"], row["output"]) == ("sun", "=Draw the sun.", svg() + "\0")


def test_probes_are_scored_in_the_files_order_with_a_picture_for_each_drawing(workspace):
    cases = [
        json.loads(line)
        for line in workspace.run("probes", "--count", 2, "--seed", 1).stdout.splitlines()
    ]
    rows = [
        case | {"model": "m", "output": reply}
        for case, reply in zip(cases, [BROKEN, svg()], strict=True)
    ]

    cards = workspace.json("score", workspace.write("o.jsonl", rows), "--render-to", "pictures")

    assert [card["case"] for card in cards] == [case["case"] for case in cases]
    assert [card["checks"]["parseable"] for card in cards] == [False, True]
    assert cards[1]["lines"]["completeness"]["status"] == "fail"
    assert cards[1]["parts"] == {"sun": pytest.approx([30, 30, 40, 40], abs=0.1)}
    assert [path.name for path in (workspace.folder / "pictures").iterdir()] == ["2.png"]
    assert not workspace.home.exists()
