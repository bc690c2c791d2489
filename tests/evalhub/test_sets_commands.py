import json

import pytest
from typer.testing import CliRunner

from evalhub.cli import app
from scoring.errors import BadInput
from tests.making import svg
from tests.making_sets import answer, case, contents, draft, logged, published

pytestmark = pytest.mark.django_db


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a command in this process, on the test's database."""
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")  # Commands set another.
    monkeypatch.chdir(tmp_path)

    def command(line, *more):
        done = CliRunner().invoke(app, [*line.split(), *more], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout) if "--json" in line else done.stdout

    return command


def write(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))


def test_collecting_stores_nothing_until_it_is_accepted(run, tmp_path):
    write(tmp_path / "log", [{"q": "Call +44 20 7946 0958", "a": "ok", "topic": "t"}] * 2)
    line = "collect log --set qa --input q --expected a --check exact"
    assert "1 case from 2 rows" in run(line)
    assert run("set list --json") == []
    run(f"{line} --accept --private")
    [row] = contents(draft()).values()
    assert (row["prompt"], row["expect"]) == ("Call [PHONE]", {"exact": "ok"})
    assert (row["tags"], row["origin"], row["private"]) == ({"scenario": "t"}, "collected", True)


def test_an_mmlu_file_without_a_header_imports_as_choices(run, tmp_path):
    (tmp_path / "mmlu.csv").write_text("Two and two?,3,4,5,6,B\nSky?,red,green,blue,gold,C\n")
    run("collect mmlu.csv --whole --set qa --accept")
    answers = [row["expect"]["choice"]["answer"] for row in contents(draft()).values()]
    assert sorted(answers) == ["B", "C"]


def test_a_set_is_edited_rotated_and_moved_by_commands(run):
    run("set generate qa --count 9 --seed 1")
    run("set fill qa difficulty=hard --seed 2")
    run("set tag qa --where difficulty=hard --tag team=red")
    run("set retire qa --where team=")
    run("set hold-back qa --seed 1")
    assert run("set coverage qa --by team --json")["cells"] == [
        {"tags": {"team": "red"}, "count": 20}
    ]
    first = run("set cases qa --json")[0]
    run(f"set edit qa {first['case']} --stamp {first['stamp']} --prompt New")
    with pytest.raises(BadInput, match="Someone changed"):
        run(f"set edit qa {first['case']} --stamp {first['stamp']} --prompt Newer")
    made = run("set publish qa --json")
    run("set export qa out --include-private")
    assert run("set import out --set copy --json") == made
    run("set rotate qa --bridge 25")
    assert len(run("set diff qa qa@draft --json")) == 15 + 15 + 5
    run("set discard qa")
    assert run("set health qa --json")["private"] == 10


def test_a_bulk_command_must_say_which_cases(run):
    published("a")
    with pytest.raises(BadInput, match="Name the cases"):
        run("set retire qa")


@pytest.mark.parametrize(
    "line",
    [
        "set cases qa",
        "set diff qa@1 qa@2",
        "set health qa --json",
        "set regressions qa",
        "export cases --set qa",
        "export outputs",
    ],
)
def test_no_command_names_a_private_case_unless_asked_and_then_it_is_logged(run, line):
    published("open")
    published(case("hidden", private=True, regression=[{"check": "exact"}]))
    for model in ("m1", "m2"):
        answer(model, {"hidden": ["no"]})
    assert "hidden" not in str(run(line))
    assert logged("released private cases") == []
    assert "hidden" in str(run(line, "--include-private"))
    assert [by for by, _ in logged("released private cases")] == ["the command line"]


def test_score_reports_text_checks_by_name_in_the_files_order(run, tmp_path):
    text = {"model": "m", "prompt": "Capital?", "expect": {"exact": "Paris", "contains": "Rome"}}
    drawing = {"case": "d", "model": "m", "prompt": "Sun", "output": svg()}
    rows = [text | {"case": "a", "output": "Paris"}, drawing, text | {"case": "b", "output": ""}]
    write(tmp_path / "outputs", rows)

    first, drawn, last = run("score outputs --json")

    assert [card["case"] for card in (first, drawn, last)] == ["a", "d", "b"]
    assert (first["checks"]["exact"], first["checks"]["contains"]) == (True, False)
    assert {line["status"] for line in first["lines"].values()} == {"not_measured"}
    assert (drawn["lines"]["parseability"]["status"], last["checks"]["exact"]) == ("pass", False)
    write(tmp_path / "outputs", rows[:1])
    assert run("score outputs").splitlines()[3].split()[:2] == ["contains", "FAIL"]
